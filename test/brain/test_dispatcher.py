"""The live brain's state machine, with the graph and the worker played by the test."""

import json
import random
from concurrent.futures import Future

import pytest

from robolab_ros.brain.brain import Brain
from robolab_ros.brain.crates.embodiment import Crates
from robolab_ros.brain.dispatcher import MAX_QUEUED, Dispatcher
from robolab_ros.brain.documents import ArmPlan, ArmResult, ArmStatus, owed_results
from robolab_ros.brain.execution import MAX_SETBACKS
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.offline import OfflinePlanner
from robolab_ros.brain.planner import PlannerUnavailableError
from robolab_ros.motion.goals import Ending, GoalStatus

TURN = "turn left 10 degrees"


class Bench:
    def __init__(self, brain, rig):
        self.rig, self.goals, self.documents, self.work, self.now_s = rig, [], [], [], 0.0
        self.dispatcher = Dispatcher(brain, self)
        self.dispatcher.on_sessions("world", "controller")

    def send_goal(self, goal_id, motion):
        self.goals.append((goal_id, motion))

    def cancel_goal(self, goal_id):
        self.goals.append((goal_id, None))

    def announce(self, document):
        self.documents.append(document)

    def in_background(self, work, then):
        self.work.append((work, then))

    def post(self, callback):
        callback()

    def finish_work(self):
        while self.work:
            (work, then), done = self.work.pop(0), Future()
            try:
                done.set_result(work())
            except Exception as error:
                done.set_exception(error)
            then(done)

    def look(self, seconds=0.2, moving=False):
        for _ in range(round(seconds / 0.1)):
            self.now_s += 0.1
            world = self.rig.run() if moving else self.rig.world()
            world.time_s = self.now_s
            self.dispatcher.look(world, self.now_s, self.now_s)

    def send(self, command_id, text, **more):
        self.dispatcher.take(json.dumps({"id": command_id, "text": text, **more}))

    def start(self):
        """Bring the next command as far as a goal that the controller has accepted."""
        self.look()
        self.finish_work()
        goal_id, motion = self.goals[-1]
        times = {"start_s": self.now_s, "end_s": self.now_s + motion.end_s}
        self.dispatcher.on_goal(goal := GoalStatus(id=goal_id, kind="trajectory", state="accepted", **times))
        return goal

    def carry_out(self):
        goal = self.start()
        self.rig.follow(self.goals[-1][1])
        self.look(goal.end_s - goal.start_s + 0.8, moving=True)
        self.end(goal, "arrived")
        self.look(0.1)
        self.finish_work()

    def end(self, goal, code, reason=""):
        self.dispatcher.on_goal(goal.ended(Ending(code, reason), self.now_s))

    def other(self, kind="trajectory", goal_id="theirs"):
        self.dispatcher.on_goal(goal := GoalStatus(id=goal_id, kind=kind, state="accepted"))
        return goal

    def all(self, kind):
        return [each for each in self.documents if isinstance(each, kind)]

    def states(self):
        self.finish_work()
        return sorted((each.id, each.state) for each in self.all(ArmResult))


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    brain = Brain(OfflinePlanner(), Memory(tmp_path_factory.mktemp("brain") / "memory.json"), Crates())
    rig = brain.embodiment.new_rig()
    yield brain, rig, rig.world()
    brain.close()
    rig.close()


@pytest.fixture
def bench(parts):
    brain, rig, start = parts
    brain.planner = OfflinePlanner()
    rig.restore(start)
    return Bench(brain, rig)


def test_each_phase_of_a_command_is_announced_in_its_turn(bench):
    bench.send("one", TURN)
    bench.carry_out()
    phases = dict.fromkeys(status.state for status in bench.all(ArmStatus) if status.text)
    assert list(phases) == ["waiting", "planning", "rehearsing", "moving"]


def test_each_result_carries_its_commands_id_and_plain_words_get_one(bench):
    bench.send("one", TURN)
    bench.dispatcher.take("juggle")
    bench.dispatcher.take('{"id": 7}')
    bench.carry_out()
    bench.look()
    bench.finish_work()
    broken, first, second = bench.all(ArmResult)
    assert (first.id, first.state, first.ok, first.moved) == ("one", "succeeded", True, True)
    assert second.id and (second.text, second.state, second.moved) == ("juggle", "refused", False)
    assert broken.state == "refused" and "at id" in broken.message
    assert bench.all(ArmPlan)[0].id == "one" and bench.all(ArmStatus)[-1].history == [broken, first, second]


@pytest.mark.parametrize("code", ["arrived", "not_reached"])
def test_a_motion_is_over_when_its_goal_is_and_is_judged_from_the_world(bench, code):
    bench.send("a", TURN)
    for _ in range(MAX_SETBACKS + 1):
        goal = bench.start()
        bench.look(3)
        assert bench.states() == []
        bench.end(goal, code)
        bench.look()
    assert bench.states() == [("a", "failed")] and "from its last keyframe" in bench.all(ArmResult)[0].message


@pytest.mark.parametrize("phase", ["planning", "moving"])
@pytest.mark.parametrize(
    ("event", "state", "words"),
    [
        (lambda bench: bench.other("stop"), "cancelled", "stopped"),
        (lambda bench: bench.other("jog"), "cancelled", "another goal"),
        (lambda bench: bench.dispatcher.on_sessions("new world", ""), "cancelled", "reset"),
        (lambda bench: bench.dispatcher.on_sessions("world", ""), "failed", "motor_controller"),
        (lambda bench: bench.dispatcher.on_sessions("world", "new"), "failed", "restarted"),
        (lambda bench: bench.dispatcher.close(), "failed", "shut down"),
    ],
)
def test_an_interruption_ends_the_queue_and_is_named(bench, phase, event, state, words):
    bench.send("a", TURN)
    bench.send("b", "nod")
    bench.start() if phase == "moving" else bench.look()
    event(bench)
    assert bench.states() == [("a", state), ("b", state)]
    assert all(words in each.message for each in bench.all(ArmResult))
    assert {each.id: each.moved for each in bench.all(ArmResult)} == {"a": phase == "moving", "b": False}


def test_a_restarted_controller_is_named(bench):
    bench.send("a", TURN)
    bench.end(bench.start(), "controller_restarted")
    assert bench.states() == [("a", "failed")] and "was restarted" in bench.all(ArmResult)[0].message


def test_a_goal_that_is_never_taken_fails(bench):
    bench.send("a", TURN)
    bench.look()
    bench.finish_work()
    bench.look(11)
    assert bench.states() == [("a", "failed")] and bench.goals[-1][1] is None


def test_a_command_waits_for_anothers_goal_and_outlives_the_echo_of_an_earlier_stop(bench):
    bench.send("stop", "Stop!")
    theirs = bench.other()
    bench.send("a", TURN)
    bench.other("stop", bench.goals[0][0])
    bench.look(5)
    assert not bench.work
    bench.end(theirs, "arrived")
    bench.carry_out()
    assert bench.states() == [("a", "succeeded"), ("stop", "succeeded")]


@pytest.mark.parametrize(
    ("speech", "halts"),
    [
        ("Pick up crate three, no, stop!", True),
        ("whoa whoa stop it now please", True),
        (f"{'and so on ' * 80} halt. [unclear]", True),
        ("Don’t stop.", False),
        ("Stop at crate three", False),
        ("wave nonstop", False),
    ],
)
def test_speech_that_ends_in_stop_halts_the_arm_past_a_full_queue(bench, speech, halts):
    for number in range(MAX_QUEUED + 1):
        bench.send(str(number), TURN)
    bench.dispatcher.take(speech, spoken=True)
    assert [motion for _, motion in bench.goals] == [None] * halts
    assert [state for _, state in bench.states()] == (
        ["cancelled"] * (MAX_QUEUED + 2) if halts else ["refused"]
    )


def test_never_mind_stops_a_motion_and_otherwise_leaves_the_arm_alone(bench):
    bench.send("idle", "never mind")
    bench.look()
    assert bench.states() == [("idle", "succeeded")] and not bench.goals
    bench.send("a", TURN)
    bench.start()
    bench.send("b", "never mind")
    assert ("a", "cancelled") in bench.states() and bench.goals[-1][1] is None


def test_a_reset_clears_the_results_and_the_plan(bench):
    bench.send("a", TURN)
    bench.carry_out()
    bench.dispatcher.on_sessions("new world", "")
    status, plan = bench.all(ArmStatus)[-1], bench.all(ArmPlan)[-1]
    assert (status.last, status.history, plan.movement_plan, plan.keyframes) == (None, [], "", [])


def test_a_planner_that_cannot_be_asked_is_named_and_can_be_passed_over(bench):
    class Locked:
        label = "locked"

        def plan(self, request, try_out):
            request.usage.requests += 1
            raise PlannerUnavailableError("bad key")

    bench.dispatcher.use(Locked())
    bench.send("a", TURN)
    bench.send("b", TURN, offline=True)
    bench.look()
    bench.finish_work()
    bench.carry_out()
    assert [(each.planner, each.ok) for each in bench.all(ArmResult)] == [
        ("locked", False),
        ("offline", True),
    ]
    assert bench.all(ArmStatus)[-1].planner_fault == "Bad key."
    bench.dispatcher.use(OfflinePlanner())
    assert bench.all(ArmStatus)[-1].planner_fault == ""


@pytest.mark.parametrize("seed", range(10))
def test_every_command_gets_exactly_one_result_whatever_happens_and_whenever_the_brain_dies(bench, seed):
    chance, sent = random.Random(seed), []
    for step in range(40):
        match chance.randrange(12):
            case 0 | 1 | 2 | 3:
                sent.append(f"command {step:02}")
                bench.send(sent[-1], chance.choice(["close the gripper", "hold it there", "juggle", "stop"]))
            case 4 | 5 | 6:
                bench.look()
            case 7 | 8:
                bench.finish_work()
            case 9:
                bench.end(bench.other(chance.choice(["stop", "jog"])), "arrived")
            case 10:
                bench.dispatcher.on_sessions(chance.choice(["world", "other"]), chance.choice("ab"))
            case 11 if bench.goals:
                goal = GoalStatus(id=bench.goals[-1][0], kind="trajectory", state="active")
                bench.end(goal, chance.choice(["arrived", "not_reached", "controller_restarted"]))
    last = bench.all(ArmStatus)[-1]
    assert owed_results(last, last) == []
    owed = owed_results(last, last.model_copy(update={"session": "successor"}))
    assert sorted(each.id for each in [*bench.all(ArmResult), *owed]) == sent
