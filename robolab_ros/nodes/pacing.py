"""How far the simulation should step to keep up with real time, and how well it does."""

from dataclasses import dataclass

# A longer stall is not made up for: a burst of fast motion looks and sounds worse than a late clock.
_MAX_DEBT_S = 0.1
_WINDOW_S = 1.0
_OVERLOAD_SHARE = 0.9


@dataclass
class Pacer:
    step_s: float
    last_wall_s: float
    real_time_factor: float = 1.0
    overloaded: bool = False
    _debt_s: float = 0.0
    _window_wall_s: float = 0.0
    _window_wanted_s: float = 0.0
    _window_done_s: float = 0.0

    def steps_due(self, wall_s: float, time_scale: float) -> int:
        elapsed_s, self.last_wall_s = wall_s - self.last_wall_s, wall_s
        self._window_wall_s += elapsed_s
        self._window_wanted_s += elapsed_s * time_scale
        most_s = _MAX_DEBT_S * time_scale + self.step_s if time_scale else 0.0
        self._debt_s = min(self._debt_s + elapsed_s * time_scale, most_s)
        return max(0, int(self._debt_s / self.step_s + 1e-6))

    def stepped(self, steps: int) -> bool:
        """Account for the steps taken. True when the figures have just been measured anew."""
        # A tick may be taken a step early, but time that was hurried through is not waited out.
        self._debt_s = max(self._debt_s - steps * self.step_s, -self.step_s)
        self._window_done_s += steps * self.step_s
        if self._window_wall_s < _WINDOW_S:
            return False
        self.real_time_factor = self._window_done_s / self._window_wall_s
        self.overloaded = self._window_done_s + self.step_s < _OVERLOAD_SHARE * self._window_wanted_s
        self._window_wall_s = self._window_wanted_s = self._window_done_s = 0.0
        return True
