"""When a demo's nodes count as up."""

import pytest

from robolab_ros.errors import InputError
from robolab_ros.graph.roster import Roster

PIDS = {"a": 1, "b": 2}


def beat(roster, name, met="a:1 b:2", listeners=5, **values):
    values = {"pid": PIDS[name], "restarts": 0, "met": met, "listeners": listeners, **values}
    roster.note(name, "ok", "running", {key: str(value) for key, value in values.items()})
    return [node.state for node in roster.health()]


@pytest.mark.parametrize("unsettled", [{"met": "a:1"}, {"met": "a:1 b:7"}, {"listeners": 4}])
def test_a_node_is_up_only_once_the_others_have_found_it_and_all_know_of_the_same_listeners(unsettled):
    roster = Roster(PIDS)
    beat(roster, "a", **unsettled)
    assert not roster.is_connected and beat(roster, "b") == ["up", "starting"] and not roster.is_connected
    assert beat(roster, "a") == ["up", "up"] and roster.is_connected


def test_a_listener_that_only_some_can_reach_does_not_hold_the_demo_for_ever():
    roster = Roster(PIDS)
    for _ in range(20):
        beat(roster, "a", listeners=4), beat(roster, "b")
        roster.pass_time(0.5)
    assert roster.is_connected


def test_a_restarted_node_has_to_be_found_anew_and_is_named():
    roster = Roster(PIDS)
    beat(roster, "a"), beat(roster, "b")
    assert beat(roster, "b", "a:1 b:3", listeners=4, pid=3) == ["up", "starting"]
    assert beat(roster, "a", "a:1 b:2 b:3") == ["up", "up"]
    assert (roster.health()[1].restarts, roster.health()[1].message) == (
        1,
        "b went down and was started again",
    )


def test_silence_means_down_but_a_slow_start_does_not():
    patient, hasty = Roster(PIDS), Roster(PIDS, start_s=2)
    for roster in (patient, hasty):
        beat(roster, "a", waiting=True)
        roster.pass_time(3)
    assert [node.state for node in patient.health()] == ["down", "starting"] and not patient.is_connected
    assert beat(hasty, "a", waiting=True) == ["starting", "down"] and hasty.is_connected


def test_a_heartbeat_needs_a_pid():
    with pytest.raises(InputError, match="pid"):
        beat(Roster(PIDS), "a", pid="one")
