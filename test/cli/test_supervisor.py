"""Starting, stopping and running side by side, with the smallest demo."""

import signal

import pytest

from harness.live import ROBOLAB, Live, is_alive
from harness.waiting import wait_until
from robolab_ros.graph import common
from robolab_ros.graph.processes import Crashes

SLIDER = ("harness.slider:DEMO", "--without", "bridge")


def test_ctrl_c_during_start_up_is_quiet_too(live):
    live.start(*SLIDER, wait=False)
    live.pid("diagnostics")
    children = live.children()
    assert live.stop() == 0
    assert not any(child.is_running() for child in children)


def test_nodes_started_one_by_one_in_reverse_find_each_other(live):
    for name in ("diagnostics", "motor_controller", "physics_sim"):
        live.spawn(*ROBOLAB, "node", SLIDER[0], name)
        live.wait_for(common.HEARTBEATS, lambda status, name=name: status.name == name)
    live.wait_for(common.CONTROLLER_STATE, lambda state: state["ready"])
    assert live.health_of("bridge")["message"] == "bridge has not started yet"


def test_a_node_given_a_bad_parameter_exits_with_the_reason(live):
    node = live.spawn(*ROBOLAB, "node", SLIDER[0], "physics_sim", "--ros-args", "-p", "time_scale:=-1.0")
    assert node.wait(90) == 2
    assert "time_scale" in live.output


def test_a_second_demo_is_refused_on_the_same_domain_and_unheard_on_another(live):
    live.start(*SLIDER)
    assert live.spawn(*ROBOLAB, *SLIDER).wait(90) == 1
    assert f"another demo is running on ROS domain {live.domain}" in live.output
    states = live.watch(common.PHYSICS_STATE)
    with Live() as other:
        other.start(*SLIDER)
        theirs = other.wait_for(common.PHYSICS_STATE)["session"]
        assert other.stop() == 0
    assert len(sessions := {state["session"] for state in states}) == 1 and theirs not in sessions

    children = live.children()
    addresses = {each.laddr.ip for child in children for each in child.net_connections()}
    assert addresses == {"127.0.0.1"}
    live.stop(number=signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, children)), "the orphans to exit")


def test_a_demo_ends_by_itself_after_its_duration(live):
    # Not waited for: it can be over before discovery has shown it to the probe.
    assert live.start(*SLIDER, "--duration", "1", wait=False).wait_exit() == 0


@pytest.mark.parametrize(("gap_s", "restarts"), [(1.0, 4), (20.0, 10)])
def test_only_a_node_that_crashes_again_and_again_is_given_up(gap_s, restarts):
    crashes = Crashes()
    assert sum(crashes.may_restart(now_s=index * gap_s) for index in range(10)) == restarts
