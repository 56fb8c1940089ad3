"""The piano's controller and physics, driven without the planner's help."""

from contextlib import closing

import numpy as np
import pytest

from harness.music import ENGINES, MUJOCO, tune
from robolab_ros.audit.audit import Audit
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.models.instrument import STEP_S, instrument
from robolab_ros.motion.trajectory import Trajectory
from robolab_ros.physics.key_action import NOTE_OFF_TRAVEL, NOTE_ON_TRAVEL
from robolab_ros.physics.piano import PianoSimulation
from robolab_ros.piano.planner import plan_performance
from robolab_ros.piano.playing.controller import PianoController
from robolab_ros.piano.playing.transit import transit


class Rig:
    def __init__(self, keys, engine):
        self.piano = instrument(keys)
        self.world, self.controller = PianoSimulation(self.piano, engine=engine), PianoController(self.piano)
        self.audit = Audit(self.world.urdf)

    def move(self, seconds, **joints):
        times_s = np.array([self.world.time_s + seconds])
        self.controller.accept(Trajectory(tuple(joints), times_s, np.array([list(joints.values())])))
        return self.run(seconds)

    def run(self, seconds, fed=True):
        if fed:
            self.world.feed(self.controller.setpoints(self.world.time_s + seconds))
        self.world.advance(round(seconds / STEP_S), lambda: self.audit.add_sample(self.world.joint_sample()))
        self.events = self.world.take_events()
        return [event.data[:2] for event in self.events]

    def at(self, joint):
        sample = self.world.joint_sample()
        return sample.positions[sample.joint_names.index(joint)]

    def hold_a_chord(self, times=1, length_s=5.0):
        plan = plan_performance(tune([(60, 64, 67)] * times, length_s + 0.2, length_s), self.piano)
        motion = plan.trajectory(plan.start_s, plan.end_s)
        lead_in = transit(self.piano, self.piano.rest_positions, motion.positions[0], 0.0)
        self.controller.accept(lead_in)
        self.controller.accept(motion.shifted(lead_in.end_s - plan.start_s))
        assert sorted(self.run(1.2)) == [(0x90, 60), (0x90, 64), (0x90, 67)]

    def close(self):
        self.world.close()


@pytest.fixture(params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture
def rig(engine):
    with closing(Rig(25, engine)) as rig:
        yield rig


def test_at_rest_nothing_touches_and_nothing_sounds(rig):
    assert (rig.run(0.3, fed=False), rig.world.contacts()) == ([], {})


def test_a_key_speaks_only_past_its_depth_and_does_not_chatter(rig):
    over_d = rig.piano.keyboard.lane_y_m(74) - 0.012
    rig.move(0.3, right_wrist_y=over_d, right_wrist_pitch=0.0, right_wrist_z=0.072)
    heard, travels = [], []
    for angle in [*np.linspace(-0.1, 0.14, 30), *np.linspace(0.14, -0.1, 30)]:
        joints = {"right_middle_mcp": angle, "right_middle_pip": 1.35 - angle}
        heard += [(event, len(travels)) for event in rig.move(0.02, **joints)]
        travels.append(rig.at("key_74") / 0.04)
    (on, on_at), (off, off_at) = heard
    assert (on, off) == ((0x90, 74), (0x80, 74))
    assert travels[on_at - 1] < NOTE_ON_TRAVEL <= travels[on_at]
    assert travels[off_at] < NOTE_OFF_TRAVEL <= travels[off_at - 1]


def test_a_key_that_is_thrown_sounds_and_names_the_link_that_threw_it(rig):
    over_d = rig.piano.keyboard.lane_y_m(74) - 0.012
    rig.move(0.3, right_wrist_y=over_d, right_wrist_pitch=0.0, right_wrist_z=0.072)
    rig.move(0.1, right_middle_mcp=-0.2, right_middle_pip=1.55)
    rig.run(0.002)
    angles = np.array([-0.2, 0.03, -0.2])
    times_s = rig.world.time_s + np.array([0.002, 0.014, 0.026])
    flick = Trajectory(("right_middle_mcp", "right_middle_pip"), times_s, np.c_[angles, 1.35 - angles])
    rig.controller.accept(flick)
    for _ in range(30):
        if rig.run(STEP_S):
            break
    (thrown,) = rig.events
    assert (thrown.data[:2], thrown.link, rig.world.contacts()) == ((0x90, 74), "right_middle_tip", {})
    assert rig.run(0.1) == [(0x80, 74)]
    for event in (thrown, *rig.events):
        rig.audit.add_event(event)
    found = rig.audit.report(finished=True)
    assert found["ok"] and found["thrown_notes"] == 1, found


def test_with_no_power_no_motor_pulls_and_the_wrist_stays_where_it_was_braked(rig):
    rig.controller.accept(Trajectory(("right_wrist_y",), np.array([0.1, 9]), np.array([[0.25], [0.25]])))
    rig.run(0.06)
    rig.world.set_actuation(False)
    rig.run(0.2)
    braked = rig.world.joint_sample()
    assert rig.run(1.0) == [] and rig.at("right_wrist_y") < 0.2
    assert not rig.world.joint_sample().efforts.any()
    assert rig.world.joint_sample().positions == pytest.approx(braked.positions, abs=1e-3)
    rig.world.set_actuation(True)
    assert rig.run(0.3) == [] and rig.at("right_wrist_y") == pytest.approx(0.25, abs=1e-4)
    assert rig.audit.report()["ok"]


def test_a_finger_with_no_power_is_raised_by_its_spring_and_its_neighbours_hold_on(rig):
    rig.hold_a_chord()
    finger = rig.world.contacts()[64].removesuffix("_tip")
    rig.world.disable_fingers([finger])
    assert rig.run(0.2) == [(0x80, 64)] and set(rig.world.contacts()) == {60, 67}
    sample = rig.world.joint_sample()
    assert sample.efforts[sample.joint_names.index(f"{finger}_mcp")] == 0 and sample.efforts.any()


@pytest.mark.parametrize("whole_hand", [True, False])
def test_power_that_comes_back_in_a_chord_strikes_nothing_until_the_next(rig, whole_hand):
    rig.hold_a_chord(times=2, length_s=1.8)
    fingers = [link.removesuffix("_tip") for link in rig.world.contacts().values()]
    rig.world.set_actuation(False) if whole_hand else rig.world.disable_fingers(fingers)
    assert len(rig.run(0.2)) == 3
    rig.world.set_actuation(True) if whole_hand else rig.world.disable_fingers([])
    assert [event for _ in range(6) for event in rig.run(0.1)] == []
    assert sorted(rig.run(1.3)) == [(0x90, 60), (0x90, 64), (0x90, 67)]


@pytest.mark.parametrize("how", ["starved", "stopped", "unpowered"])
def test_the_hand_lets_go_of_its_keys(rig, how):
    rig.hold_a_chord()
    assert len(set(rig.world.contacts().values())) == 3
    if how == "stopped":
        rig.controller.stop()
    rig.world.set_actuation(how != "unpowered")
    assert sorted(rig.run(0.3, fed=how != "starved")) == [(0x80, 60), (0x80, 64), (0x80, 67)]
    assert rig.world.contacts() == {} and rig.audit.report()["ok"]


@pytest.mark.parametrize("seed", range(3))
def test_wild_goals_break_no_limit(rig, seed):
    chance = np.random.default_rng(seed)
    for _ in range(12):
        joints = {"right_wrist_y": chance.uniform(-0.5, 0.5), "right_wrist_x": chance.uniform(-0.2, 0.0)}
        joints |= {"right_wrist_z": chance.uniform(0.125, 0.2), "right_index_mcp": chance.uniform(-1, 0.2)}
        rig.controller.accept(
            Trajectory(
                tuple(joints), rig.world.time_s + np.array([0.002, 9]), np.array([[*joints.values()]] * 2)
            )
        )
        rig.run(chance.choice([0.03, 0.1, 0.3]))
    found = rig.audit.report()
    assert found["ok"], found["examples"]
    assert found["peaks"]["wrist_speed_m_s"] > 2.5 and found["peaks"]["finger_speed_rad_s"] > 20


def test_a_goal_wider_than_the_span_is_refused(rig):
    with pytest.raises(RefusedError, match=r"its span is 0\.22 m"):
        rig.move(1.0, right_thumb_spread=-1.3, right_thumb_mcp=0.1, right_little_spread=-0.8)


def test_an_unknown_finger_is_named_with_the_known_ones(rig):
    with pytest.raises(InputError, match=r"'left_index'.*right_thumb"):
        rig.world.disable_fingers(["left_index"])


def test_one_hand_stops_the_other(engine):
    with closing(Rig(88, engine)) as rig:
        rig.move(0.6, left_wrist_y=-0.165)
        assert rig.at("left_wrist_y") - rig.at("right_wrist_y") > 0.04
        assert rig.audit.report()["violations"]["hand_contact"]


def test_a_world_at_rest_takes_no_steps_and_still_holds_its_keys(rig, monkeypatch):
    rig.hold_a_chord()
    rig.run(0.6)
    held, before = rig.world.contacts(), rig.world.joint_sample()
    with monkeypatch.context() as patch:
        patch.setattr(rig.world._engine, "follow_by_steps", None)
        assert rig.run(1.0) == [] and rig.world.contacts() == held
    after = rig.world.joint_sample()
    assert len(held) == 3 and after.time_s == pytest.approx(before.time_s + 1.0)
    assert (after.positions == before.positions).all() and after.efforts.any()
    rig.controller.stop()
    assert sorted(rig.run(0.3)) == [(0x80, 60), (0x80, 64), (0x80, 67)]
    assert rig.world.contacts() == {} and rig.audit.report()["ok"]


def test_a_hand_that_slept_moves_in_its_first_step(engine):
    with closing(Rig(88, engine)) as rig:
        # The left hand sleeps while the right one moves, and then the whole world does.
        for right_y_m, left_y_m in ((-0.3, 0.165), (-0.3, 0.4), (-0.3, 0.4), (-0.5, 0.2)):
            times_s = rig.world.time_s + np.array([0.002, 0.3])
            goal = Trajectory(
                ("right_wrist_y", "left_wrist_y"), times_s, np.array([[right_y_m, left_y_m]] * 2)
            )
            rig.controller.accept(goal)
            rig.run(0.26)
        found = rig.audit.report()
        assert found["ok"] and found["peaks"]["wrist_acceleration_m_s2"] == pytest.approx(90, abs=1)


def test_a_hand_that_creeps_for_seconds_still_presses_its_key_and_lets_it_go(rig):
    over_d, up = rig.piano.keyboard.lane_y_m(74) - 0.012, {"right_middle_mcp": -0.1, "right_middle_pip": 1.45}
    rig.move(0.3, right_wrist_y=over_d, right_wrist_pitch=0.0, right_wrist_z=0.072, **up)
    assert rig.move(4.0, right_middle_mcp=0.14, right_middle_pip=1.21) == [(0x90, 74)]
    assert rig.move(4.0, **up) == [(0x80, 74)]


def test_the_notes_do_not_depend_on_how_many_steps_are_taken_at_once(engine):
    piano = instrument(88)
    plan = plan_performance(tune([(40, 72), 74, (47, 76)], 0.3, 0.2), piano)
    motion = plan.trajectory(plan.start_s, plan.end_s)
    lead_in = transit(piano, piano.rest_positions, motion.positions[0], 0.0)
    heard = []
    for steps in (7, 1001):
        with closing(PianoSimulation(piano, engine=engine)) as world:
            world.feed(lead_in)
            world.feed(motion.shifted(lead_in.end_s - plan.start_s))
            for _ in range(1001 // steps):
                world.advance(steps)
            heard.append(sorted(world.take_events(), key=lambda event: event.data))
    assert len(heard[0]) == 10 and [event.data for event in heard[0]] == [event.data for event in heard[1]]
    assert [event.time_s for event in heard[0]] == pytest.approx([e.time_s for e in heard[1]], abs=1e-4)


def test_a_finger_that_is_driven_through_the_key_bed_stalls_at_its_effort_limit(rig):
    over_d = rig.piano.keyboard.lane_y_m(74) - 0.012
    rig.move(0.3, right_wrist_y=over_d, right_wrist_pitch=0.0, right_wrist_z=0.072)
    rig.move(0.1, right_middle_mcp=-0.1, right_middle_pip=1.45)
    rig.move(0.2, right_middle_mcp=0.3, right_middle_pip=1.05)
    assert 0.039 < rig.at("key_74") < 0.042
    assert rig.audit.report()["peaks"]["finger_torque_nm"] == pytest.approx(1.0, abs=1e-4)


@pytest.mark.parametrize("engine", [MUJOCO])
def test_in_mujoco_one_finger_stops_another(rig):
    rig.move(0.2, right_index_spread=-0.4, right_middle_spread=0.4)
    assert rig.at("right_middle_spread") - rig.at("right_index_spread") < 0.4
    assert not rig.audit.report()["violations"]["finger_overlap"]


def test_an_unknown_engine_is_named_with_the_nearest():
    with pytest.raises(InputError, match=r"no engine 'mujocco'.*mujoco"):
        PianoSimulation(instrument(25), engine="mujocco")
