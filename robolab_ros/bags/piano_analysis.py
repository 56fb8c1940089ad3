"""The piano's report and audit, from the recorded topics alone."""

from typing import Any

from robolab_ros.audit.audit import Audit
from robolab_ros.bags.contents import contents, stamp_s
from robolab_ros.bags.reader import Bag
from robolab_ros.errors import InputError
from robolab_ros.graph import common, piano_topics
from robolab_ros.graph.documents import Fields
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.midi_event import ALL_NOTES_OFF, CONTROL_CHANGE, MidiEvent
from robolab_ros.piano.messages import LiveNotes, PianoPlan, TransportState
from robolab_ros.piano.report.ledger import Ledger

_FOR_REPORT = (piano_topics.PLAN, piano_topics.TRANSPORT, piano_topics.MIDI)
_FOR_AUDIT = (common.ROBOT_DESCRIPTION, common.JOINT_STATES)
_FOR_TIME = (common.CLOCK, common.PHYSICS_STATE, piano_topics.REPORT)
# The live report is sent twice a second. One that is older than this was left by a node that died.
_FRESH_S = 1.5
# Physics publishes its joints every 0.04 s, and its clock every 0.2 s at its fastest. A longer step is a gap.
_GAP_S = 0.25
# A recorder finds topics one by one, so it may hear the clock a little before it hears the keys.
_REJOIN_S = 0.5
_RESTART_S = 2.0
_LISTED_GAPS = 5


def analyze_piano(bag: Bag) -> Fields:
    """Raises InputError, naming the topics, for a bag from which there can be no report."""
    missing = [bag.name_of(topic) for topic in _FOR_REPORT if not bag.has(topic)]
    # With actuation off there is rightly no event, and the contacts show that physics was heard.
    if missing and not (missing == [bag.name_of(piano_topics.MIDI)] and _was_silent(bag)):
        raise InputError(f"{bag.path} has no messages on {', '.join(missing)}, which the piano report needs")
    if missing := [bag.name_of(topic) for topic in _FOR_AUDIT if not bag.has(topic)]:
        bag.warnings.append(f"there is no audit, because the bag has no messages on {', '.join(missing)}")
    hearing = _Hearing()
    for topic, at_s, message in contents(
        bag, (*_FOR_REPORT, piano_topics.LIVE_NOTES, *_FOR_AUDIT, *_FOR_TIME)
    ):
        try:
            hearing.add(topic, at_s, message)
        except InputError as error:
            if (warning := f"a message on {bag.name_of(topic)} was left out: {error}") not in bag.warnings[
                -20:
            ]:
                bag.warnings.append(warning)
    report = hearing.report()
    if hearing.gaps_s:
        spans = ", ".join(
            f"{from_s:.1f} to {until_s:.1f} s" for from_s, until_s in hearing.gaps_s[:_LISTED_GAPS]
        )
        more = " and more" if len(hearing.gaps_s) > _LISTED_GAPS else ""
        bag.warnings.append(
            f"the recording has a gap, from {spans} of simulated time{more}: "
            f"{report['unchecked_notes']} notes are unchecked, and count as neither played nor missed"
        )
    elif report["unchecked_notes"]:
        bag.warnings.append(
            f"{report['unchecked_notes']} notes came before the recording began, and are unchecked"
        )
    return report | {"audit": None if missing or not hearing.audit else hearing.audit.report()}


def _was_silent(bag: Bag) -> bool:
    held = [message["contacts"] for _, _, message in contents(bag, [piano_topics.CONTACTS])]
    return bool(held) and not any(held)


class _Hearing:
    def __init__(self) -> None:
        self.audit: Audit | None = None
        self.gaps_s: list[tuple[float, float]] = []
        """Stretches of the clock in which nothing of physics was recorded."""
        self._ledger = Ledger()
        self._heard_s: float | None = None
        self._clock_s: float | None = None
        self._live_clock_s: float | None = None
        self._live_at_s = self._event_at_s = 0.0
        self._playing = False
        self._speeds: list[float] = []

    def add(self, topic: object, at_s: float, message: Any) -> None:
        if topic is common.JOINT_STATES:
            time_s = stamp_s(message.header.stamp)
            self._tell_time(time_s)
            if self.audit:
                names = tuple(message.name)
                self.audit.add_sample(
                    JointSample(time_s, names, message.position, message.velocity, message.effort)
                )
        elif topic is common.CLOCK:
            self._tell_time(stamp_s(message.clock))
        elif topic is piano_topics.MIDI:
            event = _event(message)
            self._look_for_gap(max(event.time_s, self._heard_s or event.time_s))
            self._ledger.add_event(event)
            self._clock_s, self._event_at_s = max(self._clock_s or 0.0, event.time_s), at_s
            if self.audit:
                self.audit.add_event(event)
        elif topic is common.PHYSICS_STATE:
            self._clock_s = self._clock_s if self._clock_s is None else max(self._clock_s, message["time_s"])
            if self._playing and not message["paused"]:
                self._speeds.append(message["real_time_factor"])
        elif topic is common.ROBOT_DESCRIPTION:
            if self.audit:
                self.audit.set_urdf(message.data)
            else:
                self.audit = Audit(message.data)
        elif topic is piano_topics.PLAN:
            self._ledger.add_plan(PianoPlan.model_validate(message))
        elif topic is piano_topics.LIVE_NOTES:
            self._ledger.add_live_notes(LiveNotes.model_validate(message))
        elif topic is piano_topics.TRANSPORT:
            self._ledger.add_takes(TransportState.model_validate(message).takes)
            self._playing = message["state"] == "playing"
        elif message["takes"]:
            # A report with no take, as after a restart of its node, may not have known the time yet.
            self._live_clock_s, self._live_at_s = message["clock_s"], at_s

    def report(self) -> Fields:
        """Judged up to the same instant as the last live report, which lends nothing else."""
        fresh = self._live_clock_s is not None and self._live_at_s > self._event_at_s - _FRESH_S
        report = self._ledger.verdict(
            (self._live_clock_s if fresh else self._clock_s) or 0.0, detail=True
        ).fields()
        if self._speeds:
            report["real_time_factor"] = round(sum(self._speeds) / len(self._speeds), 3)
        return report

    def _tell_time(self, clock_s: float) -> None:
        if self._clock_s is None:
            # A recording may begin in mid-piece, and what came before it was not missed.
            self._ledger.since_clock_s = clock_s
        self._look_for_gap(clock_s)
        self._clock_s = clock_s

    def _look_for_gap(self, clock_s: float) -> None:
        heard_s = self._heard_s
        if heard_s is not None and clock_s > heard_s + _GAP_S:
            self.gaps_s.append((heard_s, clock_s))
            self._ledger.add_gap(heard_s, clock_s + _REJOIN_S)
            if self.audit:
                # A note that was sounding may have ended in the gap.
                self.audit.add_event(MidiEvent(heard_s, (CONTROL_CHANGE, ALL_NOTES_OFF, 0), ""))
        # Topics overtake one another by a little. A step far back is a restart of physics.
        if heard_s is None or clock_s > heard_s or clock_s < heard_s - _RESTART_S:
            self._heard_s = clock_s


def _event(joy: Any) -> MidiEvent:
    data = tuple(map(int, joy.buttons))
    if len(data) != 3 or not (0x80 <= data[0] < 0xF0 and 0 <= min(data[1:]) <= max(data[1:]) < 128):
        raise InputError("its buttons are not a MIDI event")
    return MidiEvent(stamp_s(joy.header.stamp), (data[0], data[1], data[2]), joy.header.frame_id)
