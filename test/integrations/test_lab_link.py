"""The plug-in for LeRobot, without LeRobot: its refusals, and both of its roles on one live graph."""

import json
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from websockets.sync.server import serve

from harness.live import Live, free_port
from robolab_link import Lab, LabError, LabFollower, LabLeader, callers
from robolab_link.limiter import LONGEST_STEP_S
from robolab_ros.graph import common
from robolab_ros.graph import learning_topics as learning

FRAME_S, PAN = 1 / 30, "shoulder_pan.pos"


@contextmanager
def other_bridge(**metadata):
    paths = []

    def greet(socket):
        paths.append(socket.request.path)
        socket.send(json.dumps({"op": "serverInfo", "metadata": metadata}))

    with serve(greet, "127.0.0.1", 0, subprotocols=["foxglove.websocket.v1"]) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.socket.getsockname()[1]}", paths


@pytest.mark.parametrize(
    ("metadata", "reason"),
    [
        ({"demo": "piano", "mode": "live"}, "serves the piano demo"),
        ({"demo": "teleop", "mode": "replay"}, "serves a recording"),
        ({}, "serves no demo of the lab"),
    ],
)
def test_another_server_is_named(metadata, reason):
    with other_bridge(**metadata) as (place, _), pytest.raises(LabError, match=reason):
        Lab(f"ws://{place}")


def test_with_no_demo_it_says_how_to_start_one():
    with pytest.raises(LabError, match=r"no demo answers .* robolab teleop"):
        Lab(f"ws://127.0.0.1:{free_port()}")


@pytest.mark.parametrize(
    ("url", "token"),
    [("{}", "exported"), ("ws://{}/?token=given", "given"), ("http://{}/#token=given", "given")],
)
def test_the_token_is_offered_and_never_shown(monkeypatch, url, token):
    monkeypatch.setenv("ROBOLAB_TOKEN", "exported")
    with other_bridge(demo="teleop", mode="live", access="read-only") as (place, paths):
        with pytest.raises(LabError, match="ROBOLAB_TOKEN") as raised:
            Lab(url.format(place))
        assert paths[0] == f"/?token={token}" and token not in str(raised.value)


def test_a_rate_is_read_only_from_lerobots_own_loops():
    def period(package, **variables):
        return eval("callers.frame_s()", {"__package__": package, "callers": callers}, variables)

    assert period("lerobot.scripts", fps=60) == 1 / 60
    assert period("lerobot.scripts", dataset=SimpleNamespace(fps=10)) == 0.1
    assert period("lerobot.rollout", fps=30, control_interval=0.01) == 0.01
    assert period("mine", fps=60) is None


@pytest.fixture(scope="module")
def graph():
    with Live() as live:
        options = ("--robot", "so101", "--task", "Lift", "--cameras", "hand=wrist:64x48", "--camera", "none")
        yield live.start("teleop", *options, "--without", "hand_tracker,teleop,brain_planner")


@pytest.fixture
def lab(graph):
    with closing(Lab(f"ws://127.0.0.1:{graph.port}")) as lab:
        yield lab


def test_what_does_not_fit_is_refused(graph, lab):
    with pytest.raises(LabError, match="only lets this client watch"):
        Lab(f"ws://127.0.0.1:{graph.port}/live")
    follower = LabFollower(lab)
    with pytest.raises(LabError, match=r"has joint1.pos, but the lab's robot is a so_follower"):
        follower.act({"joint1.pos": 0.0}, FRAME_S)
    with pytest.raises(ValueError, match="nan"):
        follower.act({PAN: np.nan}, FRAME_S)
    with pytest.raises(LabError, match="no task 'Fold'"):
        follower.lay_out(0, "Fold")
    follower.observe(FRAME_S)
    with closing(Lab(lab.bridge.address)) as second, pytest.raises(LabError, match="another LeRobot command"):
        second.send({PAN: 0.0}, FRAME_S)
        second.finish()


def test_each_frame_is_as_long_on_the_labs_clock_and_has_its_picture(graph, lab):
    follower = LabFollower(lab)
    follower.lay_out(7, "PickPlace")
    graph.wait_for(
        learning.EPISODE_EVENTS, lambda event: (event["task"], event["seed"]) == ("PickPlace", 7), 0
    )
    start, times_s, pictures = follower.observe(FRAME_S), [], set()
    for frame in range(1, 31):
        follower.act({PAN: start[PAN] + min(frame, 20)}, FRAME_S)
        seen = follower.observe(FRAME_S)
        times_s.append(lab.finish().time_s)
        pictures.add(seen["hand"].tobytes())
    assert times_s == pytest.approx(times_s[0] + FRAME_S * np.arange(30), abs=0.0101)
    assert seen[PAN] == pytest.approx(start[PAN] + 20, abs=0.2)
    assert seen["hand"].shape == (48, 64, 3) and len(pictures) > 15
    assert follower.act({PAN: 1e4}, FRAME_S) == {PAN: lab.axes[PAN].upper}
    lab.close()
    graph.let_pass(0.2)


def test_a_real_arm_joins_the_lab_holds_through_a_lost_link_and_never_jumps(graph, lab):
    graph.call(common.STOP)
    leader = LabLeader(lab, 360, {"wrist_flex.pos": (-5, 5)})
    log = [dict.fromkeys(lab.axes, 1.0)]

    def lead():
        log.append(leader.targets(log[-1]))
        return lab.newest(0.3)

    def has_joined():
        reply = lead()
        return reply and abs(log[-1][PAN] - reply.commanded[PAN]) < 1e-6 and not reply.holds_clock

    graph.until(has_joined)
    pid, session = graph.kill("bridge"), lab.bridge.session
    graph.until(lambda: not lead())
    lead()
    held = log[-1]
    graph.until(lambda: lab.bridge.session not in ("", session) or lead() or log[-1] != held)
    assert log[-1] == held
    graph.wait_rejoined("bridge", pid)
    graph.call(learning.REDO)
    graph.until(lambda: has_joined() and log[-1][PAN] != held[PAN])
    rows = np.array([list(each.values()) for each in log])
    assert log[1] == log[0] and np.abs(np.diff(rows, axis=0)).max() <= 360 * LONGEST_STEP_S + 1e-6
    assert max(abs(each["wrist_flex.pos"]) for each in log) == 5
