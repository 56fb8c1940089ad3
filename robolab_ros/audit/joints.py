"""Checks any robot's measured joints against the limits in its URDF."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal
from xml.etree.ElementTree import Element

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.audit.findings import Finding, GraspCounts
from robolab_ros.errors import InputError
from robolab_ros.markup import read_xml
from robolab_ros.records import Record

LIMITS = {"past_range_share": 0.02, "speed_share": 1.1, "effort_share": 1.01}
"""As shares of the URDF's range and limits. Stops yield, and a servo overshoots a little."""

_EXAMPLES = 10


class JointAuditReport(Record):
    version: Literal[1] = 1
    ok: bool
    samples: int
    peaks: dict[str, float]
    limits: dict[str, float]
    violations: dict[str, int]
    examples: list[Finding]
    grasps: GraspCounts | None = None
    """At the table. The faults of grasps are among the others."""


class JointAudit:
    def __init__(self) -> None:
        self._limits: dict[str, tuple[float, ...]] = {}
        self._tables: dict[tuple[str, ...], Floats] = {}
        self._samples = 0
        self._peaks = dict.fromkeys(LIMITS, 0.0)
        self._counts: Counter[str] = Counter(dict.fromkeys(LIMITS, 0))
        self._examples: list[Finding] = []
        self._over: dict[tuple[str, tuple[str, ...]], set[str]] = {}

    def set_urdf(self, urdf: str) -> None:
        try:
            joints = read_xml(urdf, "it").findall("joint[@name][limit]")
            self._limits, self._tables = {joint.attrib["name"]: _limits(joint) for joint in joints}, {}
        except (InputError, ValueError) as error:
            raise InputError(f"the audit cannot read the URDF: {error}") from None

    def add_sample(
        self, time_s: float, names: Sequence[str], positions: Floats, velocities: Floats, efforts: Floats
    ) -> None:
        """What is absent or not a number is not judged. A fault that lasts is counted once."""
        if self._limits.keys().isdisjoint(names := tuple(names)):
            return
        if names not in self._tables:
            self._tables[names] = np.array([self._limits.get(name, [math.nan] * 4) for name in names]).T
        lower, upper, speed, effort = self._tables[names]
        self._samples += 1
        if len(positions) == len(names):
            past = np.maximum(lower - positions, positions - upper)
            self._judge("past_range_share", time_s, names, past / (upper - lower))
        for kind, values, limit in (("speed_share", velocities, speed), ("effort_share", efforts, effort)):
            if len(values) == len(names):
                self._judge(kind, time_s, names, np.abs(values) / limit)

    def report(self) -> JointAuditReport | None:
        """None if no sample named a joint of the URDF."""
        if not self._samples:
            return None
        return JointAuditReport(
            ok=not self._counts.total(),
            samples=self._samples,
            peaks={kind: round(peak, 4) for kind, peak in self._peaks.items()},
            limits=LIMITS,
            violations=self._counts,
            examples=self._examples,
        )

    def _judge(self, kind: str, time_s: float, names: tuple[str, ...], shares: Floats) -> None:
        shares = np.where(np.isfinite(shares), shares, 0.0)
        self._peaks[kind] = max(self._peaks[kind], float(shares.max()))
        over = {names[at]: shares[at] for at in np.flatnonzero(shares > LIMITS[kind])}
        for name in sorted(over.keys() - self._over.get((kind, names), set())):
            self._counts[kind] += 1
            if self._counts[kind] <= _EXAMPLES:
                message = f"{name}: {kind} reached {over[name]:.3g}, and the limit is {LIMITS[kind]:g}"
                self._examples.append(Finding(kind=kind, time_s=round(time_s, 4), message=message))
        self._over[kind, names] = set(over)


def describe_joints(report: JointAuditReport) -> str:
    faults = ", ".join(f"{count} {kind}" for kind, count in report.violations.items() if count)
    verdict = f"FAILED: {faults}" if faults else "passed"
    lines = [f"Audit of {report.samples} joint samples against the URDF: {verdict}"]
    if grasps := report.grasps:
        lines.append(
            f"  grasps: objects rose {grasps.checked} times between two fingers and {grasps.carried} times "
            f"on another object; {grasps.unchecked} moves fell between samples"
        )
    lines += [f"  {kind:<24} {peak:>8.3f} of {report.limits[kind]:g}" for kind, peak in report.peaks.items()]
    return "\n".join(lines + [f"  at {each.time_s:.3f} s: {each.message}" for each in report.examples])


def _limits(joint: Element) -> tuple[float, ...]:
    """Lower, upper, speed and effort; NaN for one that is not set."""
    limit = joint.findall("limit")[0]
    lower, upper, *rest = (float(limit.get(name, 0)) for name in ("lower", "upper", "velocity", "effort"))
    bounded = lower < upper and joint.get("type") != "continuous"
    return *((lower, upper) if bounded else (math.nan, math.nan)), *(
        each if each > 0 else math.nan for each in rest
    )
