"""The piece that is loaded, and its plan, which is made behind the music."""

import uuid
from collections.abc import Callable
from dataclasses import replace

from robolab_ros.errors import RefusedError
from robolab_ros.models.instrument import Instrument
from robolab_ros.piano.messages import PianoPlan
from robolab_ros.piano.playing.preparation import LIVE, PlanRequest, Preparation, PreparedPiece
from robolab_ros.piano.score.notes import Score


class LoadedPiece:
    """`show` gets each plan when it is ready."""

    def __init__(self, request: PlanRequest, piece: str, show: Callable[[PianoPlan], object]) -> None:
        self.request = request
        self.piece = piece
        """The bundled piece's id, or "" for any other music."""
        self.preparation: Preparation | None = None
        self.prepared: PreparedPiece | None = None
        self.plan_id = ""
        """Of the plan on show."""
        self.before_live = request, piece
        self._before_load: tuple[PlanRequest, str] | None = None
        self._from_the_top: PreparedPiece | None = None
        self._show = show

    @property
    def live(self) -> bool:
        return self.request.score is LIVE

    @property
    def instrument(self) -> Instrument | None:
        """Known long before the plan."""
        latest = self.preparation or self.prepared
        return latest.instrument if latest else None

    @property
    def end_s(self) -> float:
        return self.prepared.document.end_s if self.prepared else 0.0

    def planned(self) -> PreparedPiece:
        """The plan that is on show. Raises RefusedError while that is of other music."""
        if self.prepared is None or not self.prepared.request.same_music(self.request):
            raise RefusedError("the piece is not planned yet")
        return self.prepared

    def load(self, score: Score, piece: str, position_s: float) -> None:
        """`position_s` is where the piece before was left, here and in `set_live`."""
        self._before_load = self._before_load or (replace(self.request, from_s=position_s), self.piece)
        self.request, self.piece = replace(self.request, score=score), piece

    def set_live(self, live: bool, position_s: float) -> None:
        if live:
            self.before_live = replace(self.request, from_s=position_s), self.piece
        self._go_back_to(*((PlanRequest(LIVE, self.request.settings), "") if live else self.before_live))

    def plan_from(self, from_s: float) -> None:
        notes = self.request.score.notes
        self.request = replace(self.request, from_s=from_s if notes and from_s > notes[0].start_s else 0.0)
        if self.preparation and self.preparation.request.same_as(self.request):
            return
        if self.preparation:
            self.preparation.cancel()
        for ready in (self.prepared, self._from_the_top):
            if ready and ready.request.same_as(self.request):
                self._receive(ready)
                return
        self.preparation = Preparation(self.request, self.prepared)

    def collect(self) -> str:
        """Take the plan if it is ready. If it could not be made, give up, and return the reason."""
        result = self.preparation.result if self.preparation else None
        if isinstance(result, Exception):
            reason = f"{self.request.score.name} could not be planned: {result}"
            self.give_up()
            return reason
        if result:
            self._receive(result)
        return ""

    def give_up(self) -> None:
        """Stop planning. If that was for a new piece, the one from before is back."""
        if self.preparation:
            self.preparation.cancel()
        self.preparation = None
        if self._before_load:
            self._go_back_to(*self._before_load)

    def show(self, prepared: PreparedPiece) -> None:
        plan = prepared.document
        if self.live:
            # Each live take fills a plan of its own.
            plan = plan.model_copy(update={"id": uuid.uuid4().hex[:12], "tempo": 1.0})
        self.plan_id = plan.id
        self._show(plan)

    def _go_back_to(self, request: PlanRequest, piece: str) -> None:
        self.request = replace(request, settings=self.request.settings)
        self.piece, self._before_load = piece, None

    def _receive(self, prepared: PreparedPiece) -> None:
        if prepared is not self.prepared:
            self.show(prepared)
        self.preparation, self.prepared, self._before_load = None, prepared, None
        if not prepared.request.from_s:
            self._from_the_top = prepared
