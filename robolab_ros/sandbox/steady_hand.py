"""One hand's measures with the tracker's jitter taken out, and a pinch that does not flicker."""

import math

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.hands.gestures import Gesture, could_pinch, is_pointing
from robolab_ros.hands.landmarks import INDEX_TIP, THUMB_TIP, Hand
from robolab_ros.hands.measures import hand_size, palm_centre, pinch_closure, pinch_gap, roll_rad
from robolab_ros.sandbox.settings import SandboxSettings

_REFERENCE_RATE_HZ = 30
_REST_S = 0.3
_FIST_GAP = 1.0
_CLOSED_SPREAD = 0.25


def _share(smoothing: float, elapsed_s: float) -> float:
    return 1 - math.pow(1 - smoothing, elapsed_s * _REFERENCE_RATE_HZ)


class _Steady:
    """An exponential average that stands quite still once its input has stayed within a dead zone."""

    def __init__(self, first: Floats | float, smoothing: float, dead_zone: float, relative: bool) -> None:
        self.value = self._average = self._anchor = np.array(first, dtype=float)
        self._smoothing, self._dead_zone = smoothing, dead_zone
        # A relative value takes up the motion from the edge of the dead zone, so it never jumps.
        self._relative = relative
        self._rested_s = 0.0

    def update(self, measured: Floats | float, elapsed_s: float) -> None:
        step = _share(self._smoothing, elapsed_s) * (measured - self._average)
        self._average = self._average + step
        resting = self._rested_s >= _REST_S
        if (away := float(np.linalg.norm(self._average - self._anchor))) > self._dead_zone:
            if resting:
                step = (self._average - self._anchor) * (1 - self._dead_zone / away)
            self._anchor, self._rested_s = self._average, 0.0
        elif resting:
            # Drift slower than this is the hand sagging, not moving.
            self._anchor = self._anchor + min(elapsed_s / 2, 1) * (self._average - self._anchor)
            return
        else:
            self._rested_s += elapsed_s
            if self._rested_s >= _REST_S:
                self._anchor = self._average
        self.value = self.value + step if self._relative else self._average


def _fingers(hand: Hand) -> Floats:
    """The index fingertip, sliding to the point between it and the thumb as they close."""
    index, thumb = hand.image[INDEX_TIP, :2], hand.image[THUMB_TIP, :2]
    aim: Floats = index + (thumb - index) * pinch_closure(hand) / 2
    return aim


class SteadyHand:
    def __init__(self, hand: Hand, stamp_s: float, settings: SandboxSettings) -> None:
        self.seen_s = stamp_s
        self.pinching = False
        self.closed_s = stamp_s
        """The last time that the fingers were measured together: where a throw is taken from."""
        self._settings, self._pointing = settings, is_pointing(hand)
        # Starting from open, a hand that comes into view pinched has to stay so for a few frames.
        self._gap, self._apart_s = max(pinch_gap(hand), settings.pinch.off_gap), 0.0
        self._roll_rad, self._from_palm = roll_rad(hand), np.zeros(2)
        smooth, dead = settings.smoothing, settings.dead_zone
        self._aim = _Steady(_fingers(hand), smooth.position, dead.position, relative=False)
        self._size = _Steady(math.log(hand_size(hand)), smooth.hand_size, dead.hand_size, relative=True)
        self._roll = _Steady(self._roll_rad, smooth.roll, dead.roll_rad, relative=True)
        self._spread = _Steady(pinch_gap(hand), smooth.spread, dead.spread, relative=True)

    @property
    def gesture(self) -> Gesture:
        return "pinch" if self.pinching else "point" if self._pointing else "none"

    @property
    def aim(self) -> tuple[float, float]:
        x, y = np.clip(self._aim.value, 0, 1).tolist()
        return x, y

    @property
    def size(self) -> float:
        return math.exp(self._size.value)

    @property
    def roll_rad(self) -> float:
        """Counted on through whole turns."""
        return float(self._roll.value)

    @property
    def spread(self) -> float:
        return max(float(self._spread.value), _CLOSED_SPREAD)

    def update(self, hand: Hand, stamp_s: float) -> None:
        """Call once for each frame, with a later stamp each time."""
        elapsed_s, self.seen_s = stamp_s - self.seen_s, stamp_s
        gap, was_pinching = pinch_gap(hand), self.pinching
        self._update_pinch(gap if self.pinching or could_pinch(hand) else max(gap, _FIST_GAP), elapsed_s)
        self._pointing = not self.pinching and is_pointing(hand)
        self._roll_rad += math.remainder(roll_rad(hand) - self._roll_rad, math.tau)
        # A pinch is carried by the palm, so that opening the fingers does not nudge what they hold.
        self._aim.update(palm_centre(hand) + self._from_palm if was_pinching else _fingers(hand), elapsed_s)
        if not was_pinching:
            self._from_palm = _fingers(hand) - palm_centre(hand)
            if self.pinching:
                position = self._settings.smoothing.position, self._settings.dead_zone.position
                self._aim = _Steady(_fingers(hand), *position, relative=False)
        self._size.update(math.log(hand_size(hand)), elapsed_s)
        self._roll.update(self._roll_rad, elapsed_s)
        self._spread.update(gap, elapsed_s)

    def _update_pinch(self, gap: float, elapsed_s: float) -> None:
        pinch = self._settings.pinch
        self._gap += _share(self._settings.smoothing.pinch, elapsed_s) * (gap - self._gap)
        self._apart_s = self._apart_s + elapsed_s if self._gap > pinch.off_gap else 0.0
        if gap <= pinch.off_gap:
            self.closed_s = self.seen_s
        if self._gap < pinch.on_gap:
            self.pinching = True
        elif self._apart_s > pinch.release_grace_s:
            self.pinching = False
