"""A node that hangs is started again, one that is only slow is not, and none outlives its launcher."""

import signal

import pytest
from std_msgs.msg import String

from harness.live import Live, is_alive
from harness.stuck_slider import ORDERS
from harness.waiting import wait_until
from robolab_ros.graph.hangs import CHECK_S, LIMIT_VARIABLE, Stall


@pytest.mark.parametrize(
    ("activity", "core_share", "excused", "stuck_s"),
    [
        ("resting", 0.0, False, 30),
        ("stopped", 0.0, False, 30),
        ("stopped", 0.0, True, 30),
        ("working", 1.0, False, 20),
        ("working", 4.0, False, 20),
        ("working", 0.05, False, 1),
        ("working", 1.0, True, 0),
        ("resting", 0.0, True, 0),
        ("held up", 0.0, False, 0),
    ],
)
def test_of_30_silent_seconds_only_those_count_in_which_it_could_have_answered(
    activity, core_share, excused, stuck_s
):
    silence = Stall(excused, cpu_s=0.0)
    for check in range(1, round(30 / CHECK_S) + 1):
        silence.count(activity, check * CHECK_S * core_share)
    assert silence.stuck_s == pytest.approx(stuck_s)


def test_hung_and_stopped_nodes_are_restarted_and_do_not_outlive_the_launcher():
    with Live(env={LIMIT_VARIABLE: "1.5"}) as live:
        live.start("harness.stuck_slider:DEMO", "--without", "bridge")
        controller, physics = live.pid("motor_controller"), live.kill("physics_sim", signal.SIGSTOP)
        for order in ("work", "sleep"):
            live.publish(ORDERS, String(data=order))
        live.wait_rejoined("physics_sim", physics)
        live.wait_rejoined("motor_controller", controller)
        assert "physics_sim is stopped; ending it" in live.output
        assert live.output.index("the long job is done") < live.output.index("motor_controller hangs")
        assert "in sleep" in live.output

        live.until(lambda: live.publish(ORDERS, String(data="native")) or "in native code" in live.output)
        children = live.children()
        live.kill("diagnostics", signal.SIGSTOP)
        live.stop(number=signal.SIGKILL)
        wait_until(lambda: not any(map(is_alive, children)), "the orphans to exit")
