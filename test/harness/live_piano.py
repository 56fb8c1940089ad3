"""Plays a score to the live follower with no ROS, at the pace and with the delays of the real nodes."""

import random
from contextlib import closing

from robolab_ros.graph.demos.piano import DEMO
from robolab_ros.models.instrument import STEP_S, instrument
from robolab_ros.physics.piano import PianoSimulation
from robolab_ros.piano.playing.controller import PianoController
from robolab_ros.piano.playing.live.listener import KeyboardListener
from robolab_ros.piano.playing.live.stream import LiveStream
from robolab_ros.piano.score.transforms import LIVE_DELAY_S, Settings

LEAD_IN_S = 2.0


def messages_of(score):
    """Each as its time and its bytes, with a key's release before its next strike."""
    messages = [(note.end_s - 1e-6, (0x80, note.pitch, 0)) for note in score.notes]
    messages += [(note.start_s, (0x90, note.pitch, note.velocity)) for note in score.notes]
    for span_s in score.pedal_spans_s:
        messages += [(at_s, (0xB0, 64, value)) for at_s, value in zip(span_s, (127, 0), strict=True)]
    return sorted(messages)


def copy_live(messages, *, delay_s=LIVE_DELAY_S, keys=88, engine="pybullet", stalled_s=(0, 0), observer=None):
    """What the keys did, on the messages' own time axis with the delay taken off; and the stream.

    A message takes 1 to 10 ms to reach the planner, and a goal reaches the controller a tick later.
    The planner does nothing between the two times of `stalled_s`.
    """
    piano, timing, chance = instrument(keys), DEMO.timing, random.Random(0)
    shift_s, arrived_s = LEAD_IN_S - messages[0][0], 0.0
    # As a port does, the sender says that it is there before it plays.
    sent = [(0.25 * beat, (0xFE,)) for beat in range(1, round(4 * (messages[-1][0] + shift_s)))]
    waiting = []
    for at_s, data in sorted([*sent, *((at_s + shift_s, data) for at_s, data in messages)]):
        waiting.append((arrived_s := max(arrived_s, at_s + chance.uniform(0.001, 0.01)), at_s, data))
    waiting.reverse()
    listener, controller, now_s, committed_s = KeyboardListener(), PianoController(piano), 0.0, 0.0
    stream = LiveStream(piano, listener, Settings(), delay_s, piano.rest_positions, 0.2, lambda: now_s)
    goals = [stream.next_piece()]
    with closing(PianoSimulation(piano, 0.0, engine)) as simulation:
        simulation.after_step = (lambda: observer(simulation.joint_sample())) if observer else None
        controller.reset(simulation.joint_sample())
        while now_s < arrived_s + delay_s + 1.5:
            if committed_s < now_s + timing.look_ahead_s - 1e-6:
                setpoints = controller.setpoints(now_s + timing.look_ahead_s + timing.batch_s)
                committed_s = setpoints.end_s
                simulation.feed(setpoints)
            # Nothing reads the joints back, so physics may follow in long strides, which are cheaper.
            if now_s > simulation.time_s + 0.5:
                simulation.advance(round((now_s - simulation.time_s) / STEP_S))
            for goal in goals:
                controller.accept(goal)
            goals, now_s = [], round(now_s + timing.tick_s, 6)
            while waiting and waiting[-1][0] <= now_s:
                at_s, stamp_s, data = waiting.pop()
                listener.hear(data, stamp_s, "player", at_s)
            if not stalled_s[0] <= now_s - shift_s < stalled_s[1]:
                goals = list(stream.pieces_due(now_s, timing.tick_s))
                stream.news("")
        events = simulation.take_events()
    return [type(one)(one.time_s - shift_s - delay_s, one.data, one.link) for one in events], stream
