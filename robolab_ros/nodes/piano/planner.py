"""Plans the piece, streams its motion to the controller, and answers the transport's controls."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sensor_msgs.msg import Joy

from robolab_ros.errors import InputError, RefusedError
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos import piano
from robolab_ros.graph.messages import to_seconds
from robolab_ros.graph.specs import Value
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.piano.driver import GraphDriver
from robolab_ros.outputs import unused
from robolab_ros.piano.playing.conductor import Conductor
from robolab_ros.piano.playing.messages import BundledPieces, TransportState
from robolab_ros.piano.playing.options import chosen_piece, chosen_score, chosen_settings
from robolab_ros.piano.playing.transport import Transport
from robolab_ros.piano.score.pieces import bundled_pieces, bundled_score
from robolab_ros.piano.score.writer import fingered_sheet, write_fingered

_TICK_S = 0.05
_LIVE_TICK_S = 0.02


class PianoPlanner(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "piano_planner")
        driver, options = GraphDriver(self), self._options()
        score, settings = chosen_score(options), chosen_settings(options)
        self._transport = transport = Transport(driver, score, settings, piece=chosen_piece(options))
        self._conductor = conductor = Conductor(
            driver, transport, self.publisher(piano_topics.RESULT).publish
        )
        self._state_out = self.publisher(piano_topics.TRANSPORT)
        self._state: TransportState | None = None
        self._written: object = None
        name: str = self.parameters[piano.SCORE_OUT]
        path = Path(name) if name else None
        # After a restart, the file may hold pins that this process never knew.
        self._sheet_path: Path | None = unused(path) if path and self.restarts else path
        transport.on_live_notes = self.publisher(piano_topics.LIVE_NOTES).publish
        transport.live_delay_s = self.parameters[piano.LIVE_DELAY]
        conductor.set_live(self.parameters[piano.LIVE])
        self._offer_pieces()
        self.serve(piano_topics.SHEET, self._sheet)
        self.parameters.watch(piano.LIVE, conductor.set_live)
        self.receive(piano_topics.EDIT, self._then_tick(conductor.edit))
        self.subscribe(piano_topics.MIDI_IN, self._on_midi)
        self.serve(piano_topics.PLAY, self._then_tick(transport.play))
        self.serve(piano_topics.PAUSE, self._then_tick(transport.pause))
        self.serve(piano_topics.RESTART, self._then_tick(transport.restart))
        self.serve(piano_topics.CANCEL, self._then_tick(conductor.cancel))
        for setting in (piano.KEYS, piano.TEMPO, piano.TRANSPOSE, piano.FOLD, piano.HANDS, piano.ADD_PEDAL):
            self.parameters.watch(setting, self._then_tick(self._on_setting))
        self.parameters.watch(piano.PIECE, self._then_tick(self._on_piece))
        self.parameters.watch(piano.POSITION, self._then_tick(transport.seek))
        self.parameters.watch(piano.INSPECT_NOTE, self._then_tick(self._on_inspect))
        self.receive(piano_topics.COMMAND, self._then_tick(conductor.command))
        self.receive(piano_topics.UPLOAD, self._then_tick(conductor.upload))
        self.receive(common.HEALTH, self._then_tick(self._on_health))
        self.receive(common.PHYSICS_STATE, self._then_tick(conductor.hear_physics))
        self.receive(common.CONTROLLER_STATE, self._then_tick(conductor.hear_controller))
        self.receive(common.GOALS, self._then_tick(conductor.hear_goal))
        self._timer = self.every(_TICK_S, self._on_timer)

    def close(self) -> None:
        self._conductor.close()
        self._publish_state()
        self._write_sheet()

    def _sheet(self) -> str:
        with self.long_job():
            return fingered_sheet(*self._conductor.fingering()).decode()

    def _write_sheet(self) -> None:
        try:
            if self._sheet_path and (fingering := self._conductor.fingering()) != self._written:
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
            self._conductor.load(bundled_score(piece), piece)

    def _on_inspect(self, index: int) -> None:
        if index != piano.INSPECT_NOTE.default:
            self._transport.inspect(index)

    def _on_health(self, health: common.Health) -> None:
        if health.nodes:
            self._conductor.hear_health([node.name for node in health.nodes if node.state != "up"])

    def _tick(self) -> None:
        self._transport.loop = self.parameters[piano.LOOP] and not self.parameters[piano.ONCE]
        self._conductor.tick()
        self._publish_state()

    def _publish_state(self) -> None:
        if (state := self._conductor.state()) != self._state:
            before, self._state, failure = self._state, state, self._transport.failure
            if (
                state.live
                and state.take
                and state.take.complete
                and (not before or before.take != state.take)
            ):
                self.get_logger().info("listening: the hands copy what is played")
            self._state_out.publish(state)
            self.set_status("error" if failure else "ok", state.message or state.state)
            if failure and self.parameters[piano.ONCE]:
                self.finish(1)
            if state.state == "finished":
                try:
                    self._write_sheet()
                except InputError as error:
                    self.get_logger().error(str(error))
