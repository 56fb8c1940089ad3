"""Plans the piece, streams its motion to the controller, and answers the transport's controls."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter as RosParameter
from sensor_msgs.msg import JointState, Joy
from std_msgs.msg import Header, UInt8
from trajectory_msgs.msg import JointTrajectory

from robolab_ros.errors import InputError, RefusedError, RobolabError
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos import piano
from robolab_ros.graph.messages import read_joint_state, to_seconds, trajectory_message
from robolab_ros.graph.specs import NEWEST, Value
from robolab_ros.graph.taps import Tap
from robolab_ros.motion.trajectory import JointSample, Trajectory
from robolab_ros.nodes.base import LabNode
from robolab_ros.outputs import unused
from robolab_ros.piano.messages import (
    BundledPieces,
    LiveNotes,
    PianoPlan,
    PianoResult,
    TransportState,
)
from robolab_ros.piano.planner import warm_up
from robolab_ros.piano.playing.options import chosen_piece, chosen_score, chosen_settings
from robolab_ros.piano.playing.transport import Transport
from robolab_ros.piano.score.notes import Score
from robolab_ros.piano.score.pieces import bundled_pieces, bundled_score
from robolab_ros.piano.score.writer import Played, fingered_sheet, write_fingered

_TICK_S = 0.05
_LIVE_TICK_S = 0.02


class PianoPlanner(LabNode):
    """Wires a `Transport` to ROS, and is its `Graph`."""

    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "piano_planner")
        # The joints' stamp is the clock, and only the newest is of use.
        self._joints_in = Tap(self, common.JOINT_STATES, NEWEST)
        self._joints: JointState | None = None
        self._clock_client = self.create_client(SetParameters, "physics_sim/set_parameters")
        self._goals_out = self.publisher(common.JOINT_TRAJECTORY)
        self._keys_out = self.publisher(piano_topics.KEYBOARD)
        self._state_out = self.publisher(piano_topics.TRANSPORT)
        self._news_out = {
            PianoPlan: self.publisher(piano_topics.PLAN),
            LiveNotes: self.publisher(piano_topics.LIVE_NOTES),
            PianoResult: self.publisher(piano_topics.RESULT),
        }
        self._state: TransportState | None = None
        self._written: object = None
        name: str = self.parameters[piano.SCORE_OUT]
        path = Path(name) if name else None
        # After a restart, the file may hold pins that this process never knew.
        self._sheet_path: Path | None = unused(path) if path and self.restarts else path
        with self.long_job():
            warm_up()
        options = self._options()
        self._transport = Transport(
            self, chosen_score(options), chosen_settings(options), piece=chosen_piece(options)
        )
        self._transport.live_delay_s = self.parameters[piano.LIVE_DELAY]
        self._transport.set_live(self.parameters[piano.LIVE])
        self._offer_pieces()
        self._wire(self._transport)
        self._timer = self.every(_TICK_S, self._on_timer)

    def clock_s(self) -> float:
        self._joints = next(self._joints_in.messages(), self._joints)
        return to_seconds(self._joints.header.stamp) if self._joints else 0.0

    def measured(self) -> JointSample | None:
        try:
            return read_joint_state(self._joints) if self._joints else None
        except RobolabError as error:
            self.refuse(common.JOINT_STATES.name, str(error))
            return None

    def reaches_controller(self) -> bool:
        return bool(self._goals_out.listeners)

    def send_goal(self, goal_id: str, goal: Trajectory | None) -> None:
        stop = JointTrajectory(header=Header(frame_id=goal_id))
        self._goals_out.publish(stop if goal is None else trajectory_message(goal, goal_id=goal_id))

    def send_clock(self, values: Mapping[str, bool | float]) -> bool:
        if ready := bool(self._clock_client.service_is_ready()):
            changes = [RosParameter(name, value=value).to_parameter_msg() for name, value in values.items()]
            self._clock_client.call_async(SetParameters.Request(parameters=changes))
        return ready

    def send_keys(self, keys: int) -> None:
        self._keys_out.publish(UInt8(data=keys))

    def announce(self, news: PianoPlan | LiveNotes | PianoResult) -> None:
        self._news_out[type(news)].publish(news)
        if isinstance(news, PianoPlan):
            # Another node may have changed the keyboard since it was last asked for.
            self.send_keys(news.keys)
            for warning in news.warnings if news.from_s == news.start_s else []:
                self.get_logger().warning(warning)

    def close(self) -> None:
        self._transport.close()
        self._publish_state()
        self._write_sheet()

    def _wire(self, transport: Transport) -> None:
        self.serve(piano_topics.SHEET, lambda: self._sheet(*transport.fingering()))
        self.serve(piano_topics.PERFORMANCE, lambda: self._sheet(*transport.performance()))
        self.subscribe(piano_topics.MIDI_IN, self._on_midi)
        self.parameters.watch(piano.LIVE, transport.set_live)
        self.serve(piano_topics.PLAY, self._then_tick(transport.play))
        self.serve(piano_topics.PAUSE, self._then_tick(transport.pause))
        self.serve(piano_topics.RESTART, self._then_tick(transport.restart))
        self.serve(piano_topics.CANCEL, self._then_tick(transport.cancel))
        for setting in (piano.KEYS, piano.TEMPO, piano.TRANSPOSE, piano.FOLD, piano.HANDS, piano.ADD_PEDAL):
            self.parameters.watch(setting, self._then_tick(self._on_setting))
        self.parameters.watch(piano.PIECE, self._then_tick(self._on_piece))
        self.parameters.watch(piano.POSITION, self._then_tick(transport.seek))
        self.parameters.watch(piano.INSPECT_NOTE, self._then_tick(self._on_inspect))
        self.receive(piano_topics.COMMAND, self._then_tick(transport.command))
        self.receive(piano_topics.UPLOAD, self._then_tick(transport.upload))
        self.receive(piano_topics.EDIT, self._then_tick(transport.edit))
        self.receive(common.HEALTH, self._then_tick(self._on_health))
        self.receive(common.PHYSICS_STATE, self._then_tick(transport.link.hear_physics))
        self.receive(common.CONTROLLER_STATE, self._then_tick(transport.link.hear_controller))
        self.receive(common.GOALS, self._then_tick(transport.hear_goal))

    def _sheet(self, score: Score, played: Sequence[Played]) -> str:
        with self.long_job():
            return fingered_sheet(score, played).decode()

    def _write_sheet(self) -> None:
        try:
            if self._sheet_path and (fingering := self._transport.fingering()) != self._written:
                with self.long_job():
                    write_fingered(*fingering, self._sheet_path)
                self._written = fingering
        except RefusedError as error:
            self.get_logger().warning(f"{self._sheet_path} was not written: {error}")

    def _on_midi(self, message: Joy) -> None:
        header, data = message.header, list(map(int, message.buttons[:4]))
        self._transport.listener.hear(data, to_seconds(header.stamp), header.frame_id[:200], time.monotonic())

    def _on_timer(self) -> None:
        # Loading a piece ends live playing too.
        if (live := self._transport.live) != self.parameters[piano.LIVE]:
            self.parameters[piano.LIVE] = live
        self._timer.timer_period_ns = round(1e9 * (_LIVE_TICK_S if live else _TICK_S))
        self._tick()

    def _offer_pieces(self) -> None:
        offer = BundledPieces.model_validate({"pieces": bundled_pieces()})
        self.publisher(piano_topics.PIECES).publish(offer)
        if not any(self.parameters[option] for option in (piano.SCORE, piano.PIECE, piano.ONCE, piano.LIVE)):
            names = ", ".join(f"{piece.id} ({piece.keys} keys)" for piece in offer.pieces)
            self.get_logger().info(f"choose a piece on the page, or with --piece: {names}")

    def _options(self) -> dict[str, Value]:
        return {option.name: self.parameters[option] for option in (piano.SCORE, *piano.MUSIC)}

    def _then_tick(self, action: Callable[..., None]) -> Callable[..., None]:
        def act(*arguments: Any) -> None:
            try:
                action(*arguments)
            finally:
                self._tick()

        return act

    def _on_setting(self, _: object) -> None:
        self._transport.change(chosen_settings(self._options()))

    def _on_piece(self, piece: str) -> None:
        if piece:
            self._transport.load(bundled_score(piece), piece)

    def _on_inspect(self, index: int) -> None:
        if index != piano.INSPECT_NOTE.default:
            self._transport.inspect(index)

    def _on_health(self, health: common.Health) -> None:
        if health.nodes:
            self._transport.late_nodes = [node.name for node in health.nodes if node.state != "up"]

    def _tick(self) -> None:
        self._transport.loop = self.parameters[piano.LOOP] and not self.parameters[piano.ONCE]
        self._transport.tick()
        self._publish_state()

    def _publish_state(self) -> None:
        if (state := self._transport.state()) == self._state:
            return
        before, self._state, failure = self._state, state, self._transport.failure
        if state.live and state.take and state.take.complete and (not before or before.take != state.take):
            self.get_logger().info("listening: the hands copy what is played")
        self._state_out.publish(state)
        self.set_status("error" if failure else "ok", state.message or state.state)
        if failure and self.parameters[piano.ONCE]:
            self.finish(1)
        # A live performance is written as it ends, before a piece can take its place.
        if state.state == "finished" or (before and before.live and not state.live):
            try:
                self._write_sheet()
            except InputError as error:
                self.get_logger().error(str(error))
