"""Goals and their results, on real controllers and real physics, with no ROS."""

import numpy as np
import pytest

from harness.goals import Bench, path
from robolab_ros.errors import RefusedError
from robolab_ros.models.arm import HOME, JOINTS
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.instrument import instrument
from robolab_ros.motion.arrival import Tolerances
from robolab_ros.motion.controller import Drive
from robolab_ros.motion.executive import MAX_POINTS, Executive, Waypoints
from robolab_ros.motion.goals import Ending, GoalLedger
from robolab_ros.motion.limits import JointLimits
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.setpoints import SetpointQueue
from robolab_ros.motion.spline import splined
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.physics.arm import ArmSimulation
from robolab_ros.physics.piano import PianoSimulation
from robolab_ros.physics.runner import Runner
from robolab_ros.physics.world import World
from robolab_ros.piano.playing.controller import PianoController
from robolab_ros.robots.crate_arm.controller import CrateArmController, CrateArmDrive
from robolab_ros.robots.crate_arm.kinematics import pose_at
from robolab_ros.teleop.controller import ArmController
from robolab_ros.teleop.drive import ArmsDrive


@pytest.fixture
def arm():
    drive = CrateArmDrive()
    drive.controller = CrateArmController()
    with Bench(ArmSimulation(), drive) as bench:
        yield bench


@pytest.fixture
def arms():
    with Bench(World(builtin_cell()), ArmsDrive(ArmController(builtin_cell()))) as bench:
        yield bench


def test_a_goal_succeeds_when_the_joints_are_measured_there(arm):
    arm.send("turn", base=1.0, in_s=0.1)
    result = arm.result("turn")
    assert arm.states("turn") == ["accepted", "active", "succeeded"]
    # The goal is faster than the arm, so the result comes long after its planned end.
    assert result.time_s > result.end_s + 0.5
    assert arm.at("base") == pytest.approx(1.0, abs=0.002)


def test_a_goal_past_a_limit_stops_there_and_says_so(arm):
    arm.send("far", elbow=2.5)
    result = arm.result("far")
    assert (result.state, result.code) == ("aborted", "not_reached")
    assert "elbow stopped 0.7" in result.reason and "limits are -0.2 and 1.8" in result.reason


def test_jaws_stall_on_a_crate_and_carry_it(arm):
    crate = np.array(arm.simulation.objects()[0].position_m)

    def go(name, height_m, jaws_rad):
        pose = pose_at(crate + np.array([0, 0, height_m]), np.array([*HOME[:4], jaws_rad, -jaws_rad]))
        arm.send(name, in_s=1.5, **dict(zip(JOINTS, pose, strict=True)))
        return arm.result(name)

    assert [go("over", 0.4, 0.5).code, go("down", 0.0, 0.5).code] == ["arrived", "arrived"]
    arm.send("close", left_finger=0.0, right_finger=0.0)
    assert (arm.result("close").state, arm.result("close").code) == ("succeeded", "stalled")
    lift = go("lift", 0.3, 0.0)
    # The crate sways between the jaws for much longer than this.
    assert lift.state == "succeeded" and lift.time_s < lift.end_s + 1.0
    assert arm.simulation.objects()[0].position_m[2] == pytest.approx(crate[2] + 0.3, abs=0.005)


@pytest.mark.parametrize("goal", [{"base": 1.0}, {"left_finger": 0.5}])
def test_joints_that_do_not_follow_their_setpoints_have_not_arrived(arm, goal):
    arm.simulation.feed = lambda setpoints: None
    arm.send("jammed", **goal)
    assert arm.result("jammed").code == "not_reached" and "in its way" in arm.result("jammed").reason


def test_the_arm_and_its_gripper_take_goals_side_by_side(arm):
    arm.send("turn", base=1.0, in_s=2.0)
    arm.run(0.5)
    arm.send("open", left_finger=0.5, right_finger=-0.5, in_s=3.0)
    assert arm.result("turn").state == "succeeded"
    arm.send("back", base=0.0)
    arm.goals.cancel("open")
    assert arm.result("back").state == "succeeded"
    assert arm.result("open").code == "cancelled" and 0.2 < arm.at("left_finger") < 0.4


def test_a_goal_for_the_same_group_preempts_and_the_old_goal_goes_no_farther(arm):
    arm.send("all", base=2.0, left_finger=0.5, in_s=4.0)
    arm.run(1.0)
    arm.send("shut", left_finger=0.0)
    assert (arm.result("all").state, arm.result("all").by) == ("preempted", "shut")
    arm.run(2.0)
    assert arm.at("base") == pytest.approx(0.5, abs=0.05)


def test_a_stop_preempts_every_goal_and_succeeds_at_rest(arm):
    arm.send("turn", base=3.0)
    arm.send("open", left_finger=0.5, in_s=5.0)
    arm.run(0.6)
    arm.goals.stop("halt")
    assert {(arm.result(name).code, arm.result(name).by) for name in ("turn", "open")} == {
        ("stopped", "halt")
    }
    assert arm.result("halt").state == "succeeded"
    assert np.abs(arm.simulation.joint_sample().velocities).max() < 0.01


@pytest.mark.parametrize(
    ("waypoints", "code", "words"),
    [
        (Waypoints(path([1], base=[1]), 1.8e9), "refused", "wall clock.*stamp zero.*use_sim_time"),
        (Waypoints(path([0.1], base=[1]), 0.1), "old_stamp", "in the past.*stamp zero.*use_sim_time"),
        (Waypoints(path([-5], base=[1])), "old_stamp", "in the past"),
        (Waypoints(path([1.8e9], base=[1])), "refused", "time_from_start is at most"),
        (Waypoints(path([1], knee=[1])), "invalid_joints", "unknown joint"),
        (Waypoints(path([1], shoulder=[1.4], elbow=[1.7], wrist=[0])), "refused", "would hit the floor"),
        (
            Waypoints(path(np.arange(100_000) / 1e3, base=np.zeros(100_000))),
            "refused",
            "at most 20000 points",
        ),
    ],
)
def test_a_refused_goal_is_aborted_and_the_old_one_goes_on(arm, waypoints, code, words):
    arm.send("turn", base=0.5, in_s=1.2)
    arm.run(1.0)
    with pytest.raises(RefusedError, match=words), arm.goals.answering("bad", "trajectory"):
        arm.goals.follow("bad", waypoints)
    assert arm.states("bad") == ["aborted"] and arm.result("bad").code == code
    assert arm.result("turn").state == "succeeded"


def test_the_longest_trajectory_runs(arm):
    share = np.linspace(0, 1, MAX_POINTS)
    arm.goals.follow("long", Waypoints(path(share, base=share / 2)))
    assert arm.result("long").state == "succeeded"


def test_a_stamped_goal_waits_for_its_time_and_the_same_id_continues_it(arm):
    arm.goals.follow("take", Waypoints(path([0, 1], base=[0, 0.2]), 1.0))
    arm.run(0.8)
    assert arm.states("take") == ["accepted"]
    arm.goals.follow("take", Waypoints(path([0, 1], base=[0.2, 0.4]), 2.0))
    assert arm.result("take").end_s == 3.0
    assert arm.states("take") == ["accepted", "accepted", "active", "succeeded"]


def test_given_velocities_are_followed(arm):
    # Out and back to the same place: joined by a line, the base would not move at all.
    waypoints = Waypoints(path([1, 3], base=[0.3, 0.3]), velocities=np.array([[0.8], [0.0]]))
    arm.goals.follow("swing", waypoints, Tolerances(path={"base": (0.03, None)}))
    arm.run(1.0 + 2 / 3)
    assert arm.at("base") == pytest.approx(0.3 + 0.8 * 2 * 4 / 27, abs=0.005)
    assert arm.result("swing").state == "succeeded"


@pytest.mark.parametrize("seed", range(4))
def test_a_spline_is_the_polynomial_that_its_points_came_from(seed):
    chance, degree = np.random.default_rng(seed), (3, 5)[seed % 2]
    curve, times_s = (
        np.polynomial.Polynomial(chance.normal(size=degree + 1)),
        np.cumsum(chance.uniform(0.1, 1, 4)),
    )
    velocities, accelerations = (curve.deriv(order)(times_s)[:, None] for order in (1, 2))
    dense = splined(
        path(times_s, a=curve(times_s)), velocities, accelerations * (1 if degree == 5 else np.nan)
    )
    assert dense.positions[:, 0] == pytest.approx(curve(dense.times_s))
    assert np.diff(dense.times_s).max() < 0.0051


@pytest.mark.parametrize(
    ("tolerances", "code"),
    [
        (Tolerances(path={"base": (0.05, None)}), "off_path"),
        (Tolerances(goal_time_s=0.05), "not_reached"),
        (Tolerances(goal={"base": (np.inf, np.inf)}, goal_time_s=0.05), "arrived"),
    ],
)
def test_tolerances_are_checked_against_the_measured_joints(arm, tolerances, code):
    arm.goals.follow("rush", Waypoints(path([0.3], base=[2.0])), tolerances)
    assert arm.result("rush").code == code and arm.at("base") < 1.0


def test_two_arms_reach_poses_side_by_side(arms):
    drive, target = arms.goals.drive, Pose((-0.16, 0.2, 1.0))
    drive.go_to("left", target, "near")
    drive.go_to("right", Pose((-2.0, -0.4, 1.0)), "far")
    drive.grip("left", 0.5)
    assert arms.result("near").state == "succeeded"
    assert np.allclose(arms.simulation.tool_pose("left")[0], target.position_m, atol=0.001)
    assert arms.result("far").state == "aborted" and "out of reach" in arms.result("far").reason
    assert [each.code for each in arms.heard if each.kind == "gripper" and each.done] == ["arrived"]
    drive.go_home("home")
    assert arms.result("home").state == "succeeded"
    assert arms.untouched


def test_a_stream_of_unnamed_poses_is_one_goal(arms):
    start = Pose(*arms.simulation.tool_pose("left"))
    for step in range(10):
        arms.goals.drive.go_to("left", start.moved((0, 0, 0.002 * step)))
        arms.run(0.04)
    assert arms.result(arms.heard[0].id).state == "succeeded"
    assert len(arms.heard) == 3


def test_the_piano_is_judged_before_its_hands_go_back_to_rest():
    drive, model = Drive(), instrument(25)
    drive.controller, drive.holds_last_point = PianoController(model), False
    with Bench(PianoSimulation(model), drive) as piano:
        rail = model.driven_joints[0]
        start = piano.at(rail)
        piano.send("near", in_s=0.31, **{rail: start + 0.03})
        assert piano.result("near").state == "succeeded"
        piano.send("rushed", in_s=0.01, **{rail: start - 0.1})
        assert piano.result("rushed").code == "not_reached"
        assert piano.untouched


class Reckless:
    """Jumps to its goal. Without one it holds its last setpoint, or gives none."""

    joint_names = ("slide",)

    def __init__(self, silent):
        self.silent = silent

    def reset(self, measured):
        self.at, self.time_s, self.goal = measured.positions[0], measured.time_s, None

    def accept(self, goal):
        self.goal = goal

    def stop(self):
        self.goal = None

    def setpoints(self, until_s):
        self.time_s = until_s
        if self.goal:
            self.at, self.goal = 2 * self.goal.positions[-1, 0], None
        elif self.silent:
            return None
        return path([until_s], slide=[self.at])


@pytest.mark.parametrize("silent", [False, True])
def test_any_controller_is_held_to_the_limits_of_the_urdf(silent):
    sent = [(0.0, 0.0)]
    goals = Executive(
        lambda: JointSample(sent[-1][0], ("slide",), np.array([sent[-1][1]]), *np.zeros((2, 1)))
    )
    goals.take(Drive(Reckless(silent)))
    joint = '<joint name="slide" type="prismatic"><limit lower="-1" upper="2" velocity="0.5"/></joint>'
    goals.guard.limits = JointLimits(f"<robot>{joint}</robot>")
    goals.start(goals.measure())

    def run(seconds):
        for _ in range(round(seconds / 0.02)):
            if setpoints := goals.setpoints(until_s := goals.committed_s + 0.02):
                sent.extend(zip(setpoints.times_s, setpoints.positions[:, 0], strict=True))
            goals.committed_s = until_s
        return sent[-1][1]

    run(10)
    goals.follow("", Waypoints(path([0], slide=[99])))
    assert [run(1), run(5)] == pytest.approx([0.5, 2.0])
    goals.follow("", Waypoints(path([0], slide=[-99])))
    assert run(1) == pytest.approx(1.5)
    goals.stop()
    assert run(1) == pytest.approx(1.5)


def test_the_goals_of_a_lost_session_get_one_result(arm):
    ledger = GoalLedger()
    arm.goals.listeners.append(ledger.note)
    arm.send("open", left_finger=0.1)
    arm.send("turn", base=3.0, in_s=9.0)
    arm.result("open")
    assert ledger.abandon(arm.goals.session, 1.0) == []
    assert [(each.id, each.code) for each in ledger.abandon("new", 1.0)] == [("turn", "controller_restarted")]
    assert ledger.abandon("new", 1.0) == []
    arm.goals.abandon(Ending("world_changed", "reset"))
    assert arm.result("turn").state == "aborted"
    with pytest.raises(RefusedError, match="waiting for physics_sim"):
        arm.send("early", base=0.0)


def test_a_saved_state_gives_the_same_setpoints_and_results_in_another_runner():
    def runner():
        return Runner(World(builtin_cell()), ArmsDrive(ArmController(builtin_cell())))

    def rest_of(goals):
        rows = [goals.setpoints(goals.committed_s + 0.02).positions for _ in range(40)]
        return np.vstack(rows), [goal.status for goal in goals.tracker.open]

    first, second = runner(), runner()
    with first.simulation, second.simulation:
        first.goals.drive.go_to("left", Pose((0.3, 0.8, 1.2)), "far")
        first.goals.steer(path([0.5], right_base_yaw=[0.4], right_finger_a=[0.01]))
        first.run(0.2)
        second.set_state(first.get_state())
        (rows, goals), (same_rows, same_goals) = rest_of(first.goals), rest_of(second.goals)
        assert (rows == same_rows).all() and np.ptp(rows, axis=0).max() > 0.3
        assert goals == same_goals and len(goals) == 2


def test_a_drive_blends_few_setpoints_as_it_does_many():
    rng, names = np.random.default_rng(0), ("a", "b")
    times_s, rows = 0.01 * np.arange(1, 101), rng.normal(size=(100, 2))
    whole, parts = (SetpointQueue(names, np.zeros(2), np.ones(2), 0.005) for _ in range(2))
    whole.feed(Trajectory(names, times_s, rows))
    step = sent = 0
    for steps in [7, 7, 6, 1, 4] * 4:
        if (needed := -(-(step + steps) // 2)) > sent:
            parts.feed(Trajectory(names, times_s[sent:needed], rows[sent:needed]))
        assert parts.take(0.005 * step, steps) == pytest.approx(whole.take(0.005 * step, steps))
        step, sent = step + steps, needed
