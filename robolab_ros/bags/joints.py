"""What the joints of any robot did in a recording."""

from typing import Any

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.audit.joints import JointAudit, JointAuditReport
from robolab_ros.bags.contents import contents, stamp_s
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.report import JointTravel
from robolab_ros.errors import InputError
from robolab_ros.graph import common

_LOW, _HIGH, _LAST, _LAST_STAMP, _LAST_RECEIVED, _PEAK = range(6)
_LISTED = 6


class Travels:
    """Messages may name different joints, leave velocities out, or hold NaN for one joint."""

    def __init__(self) -> None:
        self._columns: dict[str, int] = {}
        self._places: dict[tuple[str, ...], Any] = {}
        self._seen = np.empty((6, 0))
        self._ragged = 0
        self._not_finite: set[str] = set()

    def add(self, state: Any, received_s: float) -> None:
        names = tuple(state.name)
        if any(len(each) not in (0, len(names)) for each in (state.position, state.velocity)):
            self._ragged += 1
        positions, speeds = (self._finite(names, each) for each in (state.position, state.velocity))
        place = self._place(names)
        seen = self._seen[:, place]
        now_s = stamp_s(state.header.stamp)
        # Some publishers never stamp their messages.
        unstamped = (now_s == 0) & (seen[_LAST_STAMP] == 0)
        step_s = np.where(unstamped, received_s - seen[_LAST_RECEIVED], now_s - seen[_LAST_STAMP])
        by_differences = (positions - seen[_LAST]) / np.where(step_s > 0, step_s, np.nan)
        seen[_PEAK] = np.fmax(seen[_PEAK], np.abs(np.where(np.isnan(speeds), by_differences, speeds)))
        seen[_LOW], seen[_HIGH] = np.fmin(seen[_LOW], positions), np.fmax(seen[_HIGH], positions)
        known = ~np.isnan(positions)
        seen[_LAST, known] = positions[known]
        seen[_LAST_STAMP, known], seen[_LAST_RECEIVED, known] = now_s, received_s
        self._seen[:, place] = seen

    def rows(self) -> dict[str, JointTravel]:
        figures = self._seen[[_LOW, _HIGH, _LAST, _PEAK]].round(4).T
        return {
            name: JointTravel(min=low, max=high, last=last, peak_speed=peak)
            for name, row in zip(self._columns, figures.tolist(), strict=True)
            for low, high, last, peak in [[each if np.isfinite(each) else None for each in row]]
        }

    def warnings(self) -> list[str]:
        found = [f"{self._ragged} joint states have a list of the wrong length, which was left out"] * bool(
            self._ragged
        )
        if names := sorted(self._not_finite):
            listed = ", ".join(names[:_LISTED]) + " and more" * (len(names) > _LISTED)
            found.append(f"NaN or infinite values of {listed} were left out; a speed is then by differences")
        return found

    def _finite(self, names: tuple[str, ...], values: Floats) -> Floats:
        if len(values) != len(names):
            return np.full(len(names), np.nan)
        if (finite := np.isfinite(values)).all():
            return values
        self._not_finite.update(names[at] for at in np.flatnonzero(~finite))
        return np.where(finite, values, np.nan)

    def _place(self, names: tuple[str, ...]) -> Any:
        if names not in self._places:
            columns = [self._columns.setdefault(name, len(self._columns)) for name in names]
            self._places[names] = np.array(columns, int)
            added = len(self._columns) - self._seen.shape[1]
            self._seen = np.pad(self._seen, ((0, 0), (0, added)), constant_values=np.nan)
        return self._places[names]


def audit_joints(bag: Bag) -> JointAuditReport | None:
    audit = JointAudit()
    needed = (common.ROBOT_DESCRIPTION, common.JOINT_STATES)
    for topic, _, message in contents(bag, needed) if all(map(bag.has, needed)) else ():
        if topic is common.JOINT_STATES:
            time_s = stamp_s(message.header.stamp)
            audit.add_sample(time_s, message.name, message.position, message.velocity, message.effort)
        else:
            try:
                audit.set_urdf(message.data)
            except InputError as error:
                bag.warnings.append(str(error))
    return audit.report()
