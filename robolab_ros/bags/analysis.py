"""The whole analysis of a recording, as a document and as text."""

import json
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from robolab_ros.audit.audit import describe as describe_audit
from robolab_ros.audit.joints import JointAuditReport, describe_joints
from robolab_ros.bags.episodes import describe as describe_episodes
from robolab_ros.bags.joints import audit_joints
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.report import BagAnalysis, BagFacts, BagSummary, TopicTraffic
from robolab_ros.bags.summary import summarize
from robolab_ros.bags.traffic import traffic
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.documents import Fields
from robolab_ros.imports import load_object
from robolab_ros.piano.report.text import describe as describe_piano
from robolab_ros.text import printable

_SHOWN = 20


def analyze(bag: Bag, demo: Demo | None = None) -> Fields:
    """The report that `robolab analyze` writes: every recording's fields, and its demo's own.

    Left out, `demo` is the one of the table that the bag names or resembles.
    """
    demo = demo or (load_demo(bag.demo) if bag.demo else None)
    own = dict(load_object(demo.analysis)(bag)) if demo and demo.analysis else {}
    # An analysis with an audit of its own has been through the joints already.
    summary = summarize(bag, demo, with_motion="audit" not in own)
    if "audit" not in own:
        own["audit"] = audit.model_dump() if (audit := audit_joints(bag)) else None
    if demo is None:
        bag.warnings.append(
            f"{bag.recorded_demo!r} is another package's demo: for its own analysis, give --demo MODULE:NAME"
            if bag.recorded_demo
            else "the topics are no demo's own; a piano report needs "
            "piano/midi, piano/plan and piano/transport"
        )
    events = [bag.name_of(topic) for topic in (demo.all_topics if demo else ()) if not topic.qos.droppable]
    topics = traffic(bag, events)
    about = BagFacts(
        demo=demo.name if demo else None,
        namespace=bag.namespace,
        start_unix_s=round(bag.start_ns / 1e9, 3),
        duration_s=round(bag.duration_s, 3),
        warnings=[printable(warning) for warning in dict.fromkeys(bag.warnings)],
    )
    shared = BagAnalysis(bag=about, topics=topics, summary=summary)
    return {"version": shared.version, **own, **shared.model_dump()}


def describe(report: Fields) -> str:
    shared = BagAnalysis.model_validate(report)
    about, count = shared.bag, sum(row.messages for row in shared.topics)
    parts = [f"{about.demo or 'Unknown'} recording: {about.duration_s:.1f} s, {count} messages"]
    parts += [*_own_parts(report), "\n".join(_table(shared.topics)), "\n".join(_summary(shared.summary))]
    parts.append("\n".join(f"Warning: {warning}" for warning in about.warnings))
    return printable("\n\n".join(filter(None, parts)), lines=True)


def _own_parts(report: Fields) -> list[str]:
    if "per_note" in report:
        return [describe_piano(report), describe_audit(report["audit"]) if report.get("audit") else ""]
    own, parts = {key: value for key, value in report.items() if key not in BagAnalysis.model_fields}, []
    with suppress(ValidationError, KeyError, TypeError):
        parts.append(describe_episodes(own["episodes"]))
        del own["episodes"]
    with suppress(ValidationError):
        parts.append(describe_joints(JointAuditReport.model_validate(own.get("audit"))))
        del own["audit"]
    return ["\n".join(f"{key}: {_brief(value)}" for key, value in own.items() if value is not None), *parts]


def _brief(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)[:140]


def _table(rows: list[TopicTraffic]) -> Iterator[str]:
    width = max(len(row.name) for row in rows)
    headings = ("messages", "Hz", "longest ms", "gaps", "latency p50", "p95 ms")
    yield "topic".ljust(width) + "".join(f"{heading:>12}" for heading in headings)
    for row in rows:
        ranks = (row.latency_ms.p50, row.latency_ms.p95) if row.latency_ms else (None, None)
        cells = (row.messages, row.rate_hz, row.longest_interval_ms, row.gaps, *ranks)
        yield row.name.ljust(width) + "".join(f"{'-' if cell is None else cell:>12}" for cell in cells)


def _summary(summary: BagSummary) -> Iterator[str]:
    for outage in summary.outages:
        yield f"{outage.node} was down at {outage.at_s:.1f} s"
    for name, count in summary.restarts.items():
        yield f"{name} was restarted: {count}×"
    if summary.overloaded_share:
        yield f"The simulation was overloaded for {summary.overloaded_share:.0%} of the time"
    for event in summary.events[-_SHOWN:]:
        content = event.content
        if isinstance(content, dict):
            content = {key: value for key, value in content.items() if key != "version"}
        yield f"{event.at_s:8.2f} s  {event.topic}: {_brief(content)}"
    for name, joint in summary.joints.items():
        span = "no position"
        if joint.last is not None:
            span = f"{joint.min:z.3f} to {joint.max:z.3f}, ended at {joint.last:z.3f}"
        speed = "unknown" if joint.peak_speed is None else f"{joint.peak_speed:.2f}"
        yield f"joint {name}: {span}, peak speed {speed}"
    for item in summary.objects[:_SHOWN]:
        place = ", ".join(f"{metres:z.3f}" for metres in item.position)
        yield f"object {item.name} ended at ({place}) m"
    if len(summary.objects) > _SHOWN:
        yield f"and {len(summary.objects) - _SHOWN} more objects"
