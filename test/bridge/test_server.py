"""The server alone, over real sockets, with controls that only take note of what reaches them."""

import asyncio
import http.client
import struct
import threading
import time
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from harness.viewer import Viewer
from harness.waiting import wait_until
from robolab_ros.bridge import limits
from robolab_ros.bridge.access import Gate, listen
from robolab_ros.bridge.server import Channel, Server

# foxglove-websocket reads these attributes of a closed connection.
pytestmark = pytest.mark.filterwarnings("ignore:ConnectionClosed.(code|reason) is deprecated")

TOKEN = "correct-horse-battery"
CONTROL = f"/?token={TOKEN}"


class Noted(list):
    def check_publisher(self, *_):
        pass

    def publish(self, topic, *_):
        self.append(topic)

    async def call(self, service, *_):
        self.append(service)
        return b"done"

    async def get_parameters(self, names):
        return []

    def for_visitors(self, parameters):
        return parameters

    async def set_parameter(self, name, value):
        self.append(name)


class Running:
    def __init__(self, page):
        self.reached, self._loop, listener = Noted(), asyncio.new_event_loop(), listen(0, share=False)
        self.port = listener.getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

        async def start():
            server = Server(listener, Gate(TOKEN), page, self.reached, {})
            await server.advertise(Channel("/state", "cdr", "a/msg/A", "", is_state=True, latch_depth=1))
            await server.advertise(Channel("/events", "cdr", "a/msg/A", ""))
            await server.offer_service("/stop", "std_srvs/srv/Trigger", "", "")
            server.start()
            await server.wait_opened()
            return server

        self.server = self._run(start())

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)

    def forward(self, topic, payload):
        self._loop.call_soon_threadsafe(self.server.forward, topic, payload)

    def get(self, path, host="localhost"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request("GET", path, headers={"Host": host})
        with connection.getresponse() as response:
            return response.status, response.headers, response.read()

    def close(self):
        self._run(self.server.__aexit__(None, None, None))
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


@pytest.fixture
def bridge(tmp_path):
    (page := tmp_path / "page").mkdir()
    (page / "index.html").write_text("<p>page")
    (page / "app.js").write_text("1")
    (tmp_path / "private.txt").write_text("private")
    running = Running(page)
    yield running
    running.close()


def watch_both(viewer):
    state, events = viewer.subscribe("/state"), viewer.subscribe("/events")
    viewer.errors()
    return state, events


def test_a_stalled_client_loses_state_but_no_event_and_delays_nobody(bridge):
    with Viewer(bridge.port) as stalled, Viewer(bridge.port) as healthy:
        (state, events), (_, prompt_events) = watch_both(stalled), watch_both(healthy)
        stalled.reading.clear()
        numbers = [struct.pack("<I", number) for number in range(400)]
        for number in numbers:
            bridge.forward("/state", number + bytes(100_000))
            bridge.forward("/events", number)
        wait_until(lambda: prompt_events == numbers, "the healthy client's events")
        assert len(events) < len(numbers)
        stalled.reading.set()
        wait_until(
            lambda: events == numbers and state[-1][:4] == numbers[-1], "the stalled client to catch up"
        )
        assert len(state) < len(numbers) / 2


def test_a_client_whose_events_outgrow_the_bound_is_cut_off_with_none_skipped(bridge):
    with Viewer(bridge.port) as stalled:
        _, events = watch_both(stalled)
        stalled.reading.clear()
        for number in range(250):
            bridge.forward("/events", bytes([number]) * 100_000)
        wait_until(lambda: not bridge.server.count(), "the client to be cut off")
        assert stalled.wait_closed() in (1013, 1006)
        assert [event[0] for event in events] == list(range(len(events)))


def test_meshes_past_the_backlog_limit_reach_a_visitor_whole(bridge):
    async def mesh(uri):
        return uri.encode() * (limits.MAX_BACKLOG_BYTES + 1)

    with Viewer(bridge.port) as visitor:
        assert visitor.fetch("a") == ["this bridge serves no meshes"]
        bridge.server.fetch_asset = mesh
        assert visitor.fetch(*"abcd") == [asyncio.run(mesh(uri)) for uri in "abcd"]
        visitor.send("fetchAsset", uri=7, requestId=1)
        assert visitor.errors() == ["fetchAsset: uri: Input should be a valid string"]


def test_a_late_joiner_gets_what_is_latched_and_no_old_event(bridge):
    for topic in ("/state", "/events"):
        bridge.forward(topic, b"old")
        bridge.forward(topic, b"new")
    with Viewer(bridge.port, subprotocol="foxglove.sdk.v1") as late:
        assert watch_both(late) == ([b"new"], [])
        assert late.socket.subprotocol == "foxglove.sdk.v1"


@pytest.mark.parametrize(
    ("path", "allowed"), [(CONTROL, True), ("/", False), (f"/live?token={TOKEN}", False)]
)
def test_only_the_token_gives_control(bridge, path, allowed):
    with Viewer(bridge.port, path) as viewer:
        viewer.publish("/goal", "a/msg/A", {})
        answer = viewer.call("/stop")
        viewer.set("/node.speed", 1)
        assert bridge.reached == (["/goal", "/stop", "/node.speed"] if allowed else [])
        assert viewer.info["metadata"]["access"] == ("control" if allowed else "read-only")
        assert ("clientPublish" in viewer.info["capabilities"]) == allowed
        if not allowed:
            assert ["read-only" in reason for reason in [answer, *viewer.errors()]] == [True] * 4


def test_a_foreign_origin_and_a_foreign_host_get_403(bridge):
    with pytest.raises(InvalidStatus, match="403"):
        Viewer(bridge.port, CONTROL, origin="https://site.example")
    assert bridge.get("/", host="site.example")[0] == 403


@pytest.mark.parametrize(
    ("path", "limit"), [(CONTROL, limits.MAX_MESSAGE_BYTES), ("/", limits.MAX_REQUEST_BYTES)]
)
def test_an_oversized_message_ends_the_connection(bridge, path, limit):
    with Viewer(bridge.port, path) as viewer:
        viewer.socket.send(bytes(limit))
        assert "binary message" in viewer.errors()[0]
        with pytest.raises(ConnectionClosed):
            viewer.socket.send(bytes(limit + 1))
            viewer.wait_closed()
            viewer.send("subscribe")
        assert viewer.wait_closed() in (1009, 1006)


def test_a_flood_is_refused_and_then_cut_off(bridge, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGES_PER_S", 0.001)
    monkeypatch.setattr(limits, "BURST_S", 10_000.0)
    with Viewer(bridge.port, CONTROL) as viewer:
        viewer.publish("/goal", "a/msg/A", {})
        for _ in range(19):
            viewer.socket.send(struct.pack("<BI", 1, 1))
        assert viewer.wait_closed() == 1008
        assert len(bridge.reached) == 9
        assert "too fast" in viewer.operations["status"][0]["message"]


def test_a_crowd_of_visitors_cannot_lock_the_presenter_out(bridge, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLIENTS", 2)
    with ExitStack() as viewers:
        for path in ("/", "/", CONTROL):
            viewers.enter_context(Viewer(bridge.port, path))
        with pytest.raises(InvalidStatus, match="503"):
            Viewer(bridge.port)


def test_a_slow_download_is_not_cut_off(bridge, tmp_path):
    (tmp_path / "page" / "large.bin").write_bytes(bytes(5_000_000))
    connection = http.client.HTTPConnection("127.0.0.1", bridge.port, timeout=60)
    connection.request("GET", "/large.bin")
    time.sleep(1.0)
    with connection.getresponse() as response:
        assert len(response.read()) == 5_000_000


def test_it_serves_the_page_and_nothing_outside_it(bridge, tmp_path):
    for path in ("/", "/live", "/?a=1"):
        status, headers, body = bridge.get(path)
        assert (status, body) == (200, b"<p>page")
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert bridge.get("/app.js")[1]["Content-Type"] == "text/javascript"
    for path in (
        "/../private.txt",
        "/%2e%2e%2fprivate.txt",
        f"/{tmp_path}/private.txt",
        "/%00",
        "/" + "a" * 900,
    ):
        assert bridge.get(path)[0] == 404
    (tmp_path / "page" / "index.html").unlink()
    assert b"npm" in bridge.get("/")[2]
