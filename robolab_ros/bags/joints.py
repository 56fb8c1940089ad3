"""What the joints of any robot did in a recording."""

from array import array
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.audit.joints import JointAudit, JointAuditReport
from robolab_ros.bags.contents import contents, stamp_s
from robolab_ros.bags.grasps import audit_grasps
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.report import JointTravel
from robolab_ros.errors import InputError
from robolab_ros.graph import common
from robolab_ros.graph.specs import Topic

_LISTED = 6


def joint_series(bag: Bag, topic: Topic) -> Iterator[tuple[str, Floats]]:
    """For each joint four rows: the times of receipt, the stamps, the positions and the velocities.

    Messages may name different joints, leave velocities out, or hold NaN for one. What is not given is NaN.
    """
    recorded: dict[tuple[str, ...], array[float]] = defaultdict(lambda: array("d"))
    ragged, not_finite = 0, set[str]()
    for _, at_s, state in contents(bag, [topic]):
        row, count = recorded[names := tuple(state.name)], len(state.name)
        row.extend((at_s, stamp_s(state.header.stamp)))
        ragged += not {len(state.position), len(state.velocity)} <= {0, count}
        for values in (state.position, state.velocity):
            row.extend(values.tolist() if len(values) == count else [np.nan] * count)
            if len(values) == count and not (finite := np.isfinite(values)).all():
                not_finite.update(np.compress(~finite, names))
    if ragged:
        bag.warnings.append(f"{ragged} joint states have a list of the wrong length, which was left out")
    if not_finite:
        listed = ", ".join(sorted(not_finite)[:_LISTED]) + " and more" * (len(not_finite) > _LISTED)
        bag.warnings.append(
            f"NaN or infinite values of {listed} were left out; a speed is then by differences"
        )
    parts = defaultdict(list)
    for names, rows in recorded.items():
        for at, name in enumerate(names, 2):
            parts[name].append((np.reshape(rows, (-1, 2 + 2 * len(names))), [0, 1, at, at + len(names)]))
    for name, own in parts.items():
        series = np.vstack([table[:, columns] for table, columns in own])
        yield name, np.where(np.isfinite(series), series, np.nan)[series[:, 0].argsort(kind="stable")].T


def travel(series: Floats) -> JointTravel:
    received_s, stamps_s, positions, speeds = series[:, ~np.isnan(series[2])]
    # Some publishers never stamp their messages.
    steps_s = np.diff(stamps_s if stamps_s.any() else received_s)
    by_differences = np.diff(positions) / np.where(steps_s > 0, steps_s, np.nan)
    speeds = np.abs(np.append(series[3], by_differences[np.isnan(speeds[1:])]))
    known, speeds = positions.round(4).tolist(), speeds[np.isfinite(speeds)].round(4).tolist()
    low, high, last = (min(known), max(known), known[-1]) if known else (None, None, None)
    return JointTravel(min=low, max=high, last=last, peak_speed=max(speeds, default=None))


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
    if (report := audit.report()) and (grasps := audit_grasps(bag)):
        report.ok &= not grasps.violations.total()
        report.violations |= grasps.violations
        report.examples += grasps.examples
        report.grasps = grasps.counts
    return report
