"""The piano demo with no ROS: the planner's transport, a Runner for the hands, and the ledger as referee."""

import base64
from collections import deque
from contextlib import suppress
from itertools import count
from types import SimpleNamespace

from harness.waiting import wait_until
from robolab_ros.errors import RobolabError
from robolab_ros.models.instrument import instrument
from robolab_ros.motion.executive import Waypoints
from robolab_ros.physics.piano import PianoSimulation
from robolab_ros.physics.runner import Runner
from robolab_ros.piano.messages import LiveNotes, PianoPlan, PianoUpload
from robolab_ros.piano.playing.controller import PianoController
from robolab_ros.piano.playing.transport import Transport
from robolab_ros.piano.report.ledger import Ledger
from robolab_ros.piano.score.transforms import Settings

TICK_S = 0.06


class OfflinePiano:
    """A transport's `Graph`. A node that is not `awake` does nothing, and its messages wait."""

    def __init__(self, score, **settings):
        self.awake = {"piano_planner", "motor_controller"}
        self.clock = {"paused": False, "time_scale": 1.0}
        self.goals, self.plans, self.results, self.events = [], [], [], []
        self.ledger, self.runner = Ledger(), None
        self._inbox, self._statuses, self._sessions = deque(), deque(), count()
        self._wanted_keys = 25
        self.restart_physics(25, 0.0)
        self.transport = Transport(self, score, Settings(**settings), wall_s=self.clock_s)
        self.transport.late_nodes = []

    def close(self):
        self.runner.simulation.close()

    def restart_physics(self, keys, time_s):
        if self.runner:
            self.close()
        self.keys, self._physics_session = keys, str(next(self._sessions))
        simulation = PianoSimulation(instrument(keys), time_s)
        self.restart_controller(simulation)

    def restart_controller(self, simulation=None):
        self.simulation = simulation or self.simulation
        self.runner = Runner(self.simulation, PianoController(instrument(self.keys)), TICK_S, 2 * TICK_S)
        self.runner.goals.session = str(next(self._sessions))
        self.runner.goals.listeners.append(self._statuses.append)
        self._inbox.clear()

    def clock_s(self):
        return self.simulation.time_s

    def measured(self):
        return self.simulation.joint_sample()

    def reaches_controller(self):
        return True

    def send_goal(self, goal_id, goal):
        self._inbox.append((goal_id, goal))
        self.goals += [(goal_id, goal)] if goal else []

    def send_clock(self, values):
        self.clock |= values
        return True

    def send_keys(self, keys):
        self._wanted_keys = keys

    def announce(self, news):
        if isinstance(news, PianoPlan):
            self.plans.append(news)
            self.ledger.add_plan(news)
        elif isinstance(news, LiveNotes):
            self.ledger.add_live_notes(news)
        else:
            self.results.append(news)

    def tick(self):
        """Reading and planning take no simulated time."""
        if "piano_planner" in self.awake:
            self._tell_the_planner()
            wait_until(lambda: self.transport.tick() or self.state.state != "planning", "the plan")
            self.ledger.add_takes(self.state.takes)
        if self._wanted_keys != self.keys:
            self.restart_physics(self._wanted_keys, self.clock_s())
        while self._inbox and "motor_controller" in self.awake:
            self._obey(*self._inbox.popleft())
        if not self.clock["paused"]:
            self.runner.tick()
        for event in self.simulation.take_events():
            self.events.append(event)
            self.ledger.add_event(event)

    def run(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            self.tick()
        return self.state

    def until(self, condition, seconds=20):
        for _ in range(round(seconds / TICK_S)):
            self.tick()
            if found := condition():
                return found
        raise AssertionError(f"it did not happen, and the state is {self.state}")

    def next_take(self):
        before = self.state.take and self.state.take.from_clock_s
        return self.until(lambda: (take := self.state.take) and take.from_clock_s != before and take)

    def verdict(self):
        """The report as JSON values, once the piece has ended."""
        self.until(lambda: self.state.state == "finished")
        self.run(0.6)
        return self.ledger.verdict(self.clock_s()).model_dump()

    def upload(self, data, name="u"):
        self.transport.upload(PianoUpload(id=name, name="tune", data=base64.b64encode(data).decode()))

    @property
    def state(self):
        return self.transport.state()

    @property
    def struck(self):
        return [event.data[1] for event in self.events if event.data[0] == 0x90]

    @property
    def endings(self):
        return [(result.id, result.state) for result in self.results]

    def _tell_the_planner(self):
        link, session = self.transport.link, self.runner.goals.session
        link.hear_physics(SimpleNamespace(session=self._physics_session, controller=session, **self.clock))
        link.hear_controller(SimpleNamespace(session=session, ready=True))
        while self._statuses:
            self.transport.hear_goal(self._statuses.popleft())

    def _obey(self, goal_id, goal):
        executive = self.runner.goals
        if goal is None:
            executive.stop(goal_id)
            return
        stamp_s = float(goal.times_s[0])
        with (
            suppress(RobolabError),
            executive.answering(goal_id, "trajectory", goal.joint_names, stamped=True),
        ):
            executive.follow(goal_id, Waypoints(goal.shifted(-stamp_s), stamp_s))
