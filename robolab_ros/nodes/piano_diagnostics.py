"""The piano in `diagnostics`: the one place that sees both the plan and what the keys did."""

import time

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import Joy

from robolab_ros.errors import InputError
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.demos.piano import ONCE, OUTPUTS
from robolab_ros.graph.documents import Fields
from robolab_ros.graph.piano_messages import event_from_joy
from robolab_ros.nodes.base import status_message
from robolab_ros.nodes.diagnostics import Diagnostics, DiagnosticsPlugin
from robolab_ros.piano.ledger import Ledger
from robolab_ros.piano.options import chosen_outputs
from robolab_ros.piano.report_text import describe

_SETTLE_S = 0.3
_REJOIN_S = 2.0
# A report costs time in proportion to the piece's length, so a very long piece gets fewer of them.
_REST_PER_REPORT_S = 20.0


class PianoDiagnostics(DiagnosticsPlugin):
    def __init__(self, node: Diagnostics) -> None:
        super().__init__(node)
        self._outputs = chosen_outputs({option.name: node.parameters[option] for option in OUTPUTS})
        self._report_out = node.publisher(piano_topics.REPORT)
        self._ledger = Ledger()
        self._report: Fields = {}
        self._transport: Fields = {"state": "waiting", "take": None}
        self._written: Fields | None = None
        self._physics, self._clock_s = "", 0.0
        self._heard = False
        self._next_wall_s = 0.0
        self._speed_sum, self._speed_count = 0.0, 0
        node.subscribe(piano_topics.PLAN, self._ledger.add_plan, check_schema=False)
        node.subscribe(piano_topics.TRANSPORT, self._on_transport)
        node.subscribe(piano_topics.MIDI, self._on_midi)
        node.subscribe(common.PHYSICS_STATE, self._on_physics)

    def statuses(self) -> list[DiagnosticStatus]:
        quiet, self._heard = not self._heard, False
        if time.monotonic() >= self._next_wall_s:
            self._update()
            take = self._transport["take"]
            ended = take and take["complete"] and self._clock_s > take["until_clock_s"] + _SETTLE_S
            if ended and quiet and self._transport["state"] == "finished" and take != self._written:
                self._conclude(take)
        figures = self._report["take"] or self._report
        counts = figures["notes"]
        values = {
            **counts,
            **{f"onset_error_{rank}_ms": ms for rank, ms in figures["onset_error_ms"].items()},
        }
        faulty = counts["missed"] + counts["extra"] + counts["stuck"]
        message = f"played {counts['played']} of {counts['target']} notes, {counts['extra']} extra"
        return [status_message("piano", "warning" if faulty else "ok", message, values)]

    def close(self) -> None:
        if self._written is None or self._written != self._transport["take"]:
            self._update()
            self._outputs.write(self._detailed(), self._ledger.performance())

    def _on_transport(self, transport: Fields) -> None:
        self._ledger.add_transport(transport)
        self._transport = transport

    def _on_midi(self, message: Joy) -> None:
        event = event_from_joy(message)
        self._ledger.add_event(event)
        self._clock_s, self._heard = max(self._clock_s, event.time_s), True

    def _on_physics(self, state: Fields) -> None:
        if self.node.restarts and not self._physics:
            # What was played while this node was away is unknown, and is not called missed.
            self._ledger.since_clock_s = state["time_s"] + _REJOIN_S * state["time_scale"]
        # This is clock enough, and spares fifty wake-ups a second.
        same = state["session"] == self._physics and abs(state["time_s"] - self._clock_s) < 60
        self._physics, self._clock_s = state["session"], max(state["time_s"], self._clock_s if same else 0.0)
        if self._transport["state"] == "playing" and not state["paused"]:
            self._speed_sum += state["real_time_factor"]
            self._speed_count += 1

    def _update(self) -> None:
        began_s = time.thread_time()
        report = self._ledger.report(self._clock_s)
        if report | {"clock_s": 0} != self._report | {"clock_s": 0}:
            self._report = report
            self._report_out.publish(report)
        self._next_wall_s = time.monotonic() + _REST_PER_REPORT_S * (time.thread_time() - began_s)

    def _detailed(self) -> Fields:
        report = self._ledger.report(self._report["clock_s"], detail=True)
        if self._speed_count:
            report["real_time_factor"] = round(self._speed_sum / self._speed_count, 3)
        return report

    def _conclude(self, take: Fields) -> None:
        self._written, report = take, self._detailed()
        print(describe(report), flush=True)
        try:
            self._outputs.write(report, self._ledger.performance())
        except InputError as error:
            if self.node.parameters[ONCE]:
                raise
            self.node.get_logger().error(str(error))
        if self.node.parameters[ONCE]:
            self.node.finish()
