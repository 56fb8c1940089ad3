"""The piano in `diagnostics`: the one place that sees both the plan and what the keys did."""

from diagnostic_msgs.msg import DiagnosticStatus

from robolab_ros.errors import InputError
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.demos.piano import ONCE, OUTPUTS
from robolab_ros.graph.heartbeats import status_message
from robolab_ros.graph.piano_messages import event_from_joy
from robolab_ros.nodes.diagnostics import Diagnostics, DiagnosticsPlugin
from robolab_ros.piano.messages import PianoReport
from robolab_ros.piano.playing.options import chosen_outputs
from robolab_ros.piano.report.scorekeeper import Scorekeeper
from robolab_ros.piano.report.text import describe


class PianoDiagnostics(DiagnosticsPlugin):
    def __init__(self, node: Diagnostics) -> None:
        super().__init__(node)
        outputs = chosen_outputs({option.name: node.parameters[option] for option in OUTPUTS})
        self._keeper = keeper = Scorekeeper(outputs, restarted=node.restarts > 0)
        self._report_out = node.publisher(piano_topics.REPORT)
        node.receive(piano_topics.PLAN, keeper.ledger.add_plan)
        node.receive(piano_topics.LIVE_NOTES, keeper.ledger.add_live_notes)
        node.receive(piano_topics.TRANSPORT, keeper.add_transport)
        node.subscribe(piano_topics.MIDI, lambda message: keeper.add_event(event_from_joy(message)))
        # This is clock enough, and spares fifty wake-ups a second.
        node.receive(common.PHYSICS_STATE, self._on_physics)

    def statuses(self) -> list[DiagnosticStatus]:
        changed, ended = self._keeper.update()
        report = self._keeper.report
        assert report is not None
        if changed:
            self._report_out.publish(report)
        if ended:
            self._conclude()
        figures = report.take or report
        counts = figures.notes
        values = dict(counts) | {f"onset_error_{rank}_ms": ms for rank, ms in figures.onset_error_ms}
        message = f"played {counts.played} of {counts.target} notes, {counts.extra} extra"
        faulty = counts.missed + counts.late + counts.extra + counts.stuck
        return [status_message("piano", "warning" if faulty else "ok", message, values)]

    def close(self) -> None:
        if self._keeper.unwritten:
            if self._keeper.update(at_once=True)[0]:
                self._report_out.publish(self._keeper.report)
            self._write(self._keeper.detailed())

    def _on_physics(self, state: common.PhysicsState) -> None:
        speed = None if state.paused else state.real_time_factor
        self._keeper.add_clock(state.session, state.time_s, state.time_scale, speed)

    def _write(self, report: PianoReport) -> None:
        with self.node.long_job():
            beside = self._keeper.write(report)
        if beside:
            names = ", ".join(map(str, beside))
            self.node.get_logger().warning(f"the files from before the restart are kept; wrote {names}")

    def _conclude(self) -> None:
        report = self._keeper.detailed()
        unheard = "The piece ended before diagnostics was restarted, and is not judged again."
        print(describe(report.fields()) if report.takes or not self.node.restarts else unheard, flush=True)
        try:
            self._write(report)
        except InputError as error:
            if self.node.parameters[ONCE]:
                raise
            self.node.get_logger().error(str(error))
        if self.node.parameters[ONCE]:
            self.node.finish()
