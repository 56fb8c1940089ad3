"""Plans the piece, streams its motion to the controller, and answers the transport's controls."""

import time
from collections.abc import Callable
from typing import Any

from robolab_ros.errors import RobolabError
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos import piano
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.messages import read_joint_state
from robolab_ros.nodes.base import LabNode
from robolab_ros.nodes.piano_stage import GraphStage
from robolab_ros.piano.options import chosen_piece, chosen_score, chosen_settings
from robolab_ros.piano.pieces import bundled_pieces, bundled_score
from robolab_ros.piano.transport import Transport
from robolab_ros.piano.upload import score_of_upload

_TICK_S = 0.05
_WAIT_FOR_DIAGNOSTICS_S = 20.0


class PianoPlanner(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "piano_planner")
        self._stage = GraphStage(self)
        options = self._options()
        score, settings = chosen_score(options), chosen_settings(options)
        self._transport = transport = Transport(self._stage, score, settings, piece=chosen_piece(options))
        self._state_out = self.publisher(piano_topics.TRANSPORT)
        self._state: Fields = {}
        self._answer: Fields | None = None
        self._health: Fields | None = None
        self._graph_was_ready = False
        self._born_wall_s = time.monotonic()
        self._offer_pieces()
        self.serve(piano_topics.PLAY, self._then_tick(transport.play))
        self.serve(piano_topics.PAUSE, self._then_tick(transport.pause))
        self.serve(piano_topics.RESTART, self._then_tick(transport.restart))
        self.serve(piano_topics.CANCEL, self._then_tick(transport.cancel))
        for setting in (piano.KEYS, piano.TEMPO, piano.TRANSPOSE, piano.FOLD):
            self.parameters.watch(setting, self._then_tick(self._on_setting))
        self.parameters.watch(piano.PIECE, self._then_tick(self._on_piece))
        self.parameters.watch(piano.POSITION, self._then_tick(transport.seek))
        self.parameters.watch(piano.INSPECT_NOTE, self._then_tick(self._on_inspect))
        self.subscribe(piano_topics.UPLOAD, self._then_tick(self._on_upload))
        self.subscribe(common.HEALTH, self._then_tick(self._on_health))
        self.subscribe(common.PHYSICS_STATE, self._then_tick(self._on_physics))
        self.subscribe(common.CONTROLLER_STATE, self._then_tick(self._on_controller))
        self.every(_TICK_S, self._tick)

    def close(self) -> None:
        self._transport.wait_for("piano_planner")
        self._publish_state()

    def _offer_pieces(self) -> None:
        pieces = bundled_pieces()
        self.publisher(piano_topics.PIECES).publish({"pieces": pieces})
        if not any(self.parameters[option] for option in (piano.SCORE, piano.PIECE, piano.ONCE)):
            names = ", ".join(f"{piece['id']} ({piece['keys']} keys)" for piece in pieces)
            self.get_logger().info(f"choose a piece on the page, or with --piece: {names}")

    def _options(self) -> dict[str, Any]:
        return {option.name: self.parameters[option] for option in (piano.SCORE, *piano.MUSIC)}

    def _then_tick(self, action: Callable[..., None]) -> Callable[..., None]:
        def act(*arguments: Any) -> None:
            action(*arguments)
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

    def _on_upload(self, upload: Fields) -> None:
        try:
            score = score_of_upload(upload)
            self._transport.load(score)
            ok, message = True, f"{score.name}: {len(score.notes)} notes"
        except RobolabError as error:
            ok, message = False, str(error)
            self.refuse(piano_topics.UPLOAD.name, message)
        self._answer = {"id": upload.get("id", "")[:100], "ok": ok, "message": message}

    def _on_health(self, health: Fields) -> None:
        self._health = health

    def _on_physics(self, state: Fields) -> None:
        before = self._stage.physics
        self._stage.on_physics(state)
        if before is None or before["session"] != state["session"]:
            self._transport.wait_for("physics_sim")
        if self._stage.clock_settled and (state["paused"] or not self._missing()):
            # Anyone may set the clock's own parameter.
            self._transport.paused = state["paused"]

    def _on_controller(self, state: Fields) -> None:
        if self._stage.controller and self._stage.controller["session"] != state["session"]:
            self._transport.wait_for("motor_controller")
        if self._stage.on_controller(state):
            self._transport.halt()

    def _measure(self) -> None:
        if self._transport.wants_joints and self._stage.joints and not self._stage.stopping:
            try:
                self._transport.measure(read_joint_state(self._stage.joints))
            except RobolabError as error:
                self.refuse(common.JOINT_STATES.name, str(error))

    def _missing(self) -> str:
        if self._stage.missing or self._graph_was_ready:
            return self._stage.missing
        # The first note waits for everyone who is to hear it. Later, the music goes on without them.
        nodes = {node["name"]: node["state"] for node in self._health["nodes"]} if self._health else {}
        late = [name for name, state in nodes.items() if state != "up"]
        if not nodes and time.monotonic() - self._born_wall_s < _WAIT_FOR_DIAGNOSTICS_S:
            late = ["diagnostics"]
        self._graph_was_ready = not late
        return ", ".join(late)

    def _tick(self) -> None:
        self._transport.loop = self.parameters[piano.LOOP] and not self.parameters[piano.ONCE]
        if self._stage.cut_off:
            # Nothing sent now would arrive, and the last reading of the clock may be far behind.
            return
        self._transport.wait_for(self._missing())
        self._measure()
        self._transport.tick()
        self._stage.insist()
        self._publish_state()

    def _publish_state(self) -> None:
        state: Fields = self._transport.state() | {"answer": self._answer}
        if state != self._state:
            self._state, failure = state, self._transport.failure
            self._state_out.publish(state)
            self.set_status("error" if failure else "ok", state["message"] or state["state"])
            if failure and self.parameters[piano.ONCE]:
                self.finish(1)
