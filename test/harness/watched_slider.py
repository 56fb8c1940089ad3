"""The slider demo, with one of each thing that the bridge can write and a bag can replay."""

from dataclasses import replace

from harness import slider
from robolab_ros.graph import common
from robolab_ros.graph.documents import Document, Record
from robolab_ros.graph.specs import EVENTS, document_topic
from robolab_ros.models.command_report import CommandOutcome, CommandReport


class Note(Record):
    text: str


NOTES = document_topic("notes", Document("note", Note), "Anything.", EVENTS)

DEMO = replace(
    slider.DEMO,
    topics=(NOTES,),
    writable=(common.JOINT_TRAJECTORY, NOTES, common.STOP, common.TIME_SCALE, common.PAUSED, slider.LABEL),
    inputs=(common.JOINT_TRAJECTORY,),
    analysis=f"{__name__}:analysis",
    offline=f"{__name__}:offline",
)


def analysis(bag):
    return {"joint_messages": len(bag.times_ns[bag.name_of(common.JOINT_STATES)])}


def offline(texts, options, show):
    outcomes = tuple(CommandOutcome(text, False, "the slider knows no words") for text in texts)
    for outcome in outcomes:
        show(outcome)
    return CommandReport(outcomes, (), ())
