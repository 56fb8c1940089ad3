"""Feeds piano pieces to the hands as live input, and prints how well they copy each.

    python benchmarks/piano_copying.py FILE... [--seconds N] [--delay S] [--engine mujoco] [--audit] [--port]

By itself it runs the live follower, the controller and physics in one process, with the nodes' own pace and
delays and as fast as it can. With --port it runs `robolab piano` in real time between two virtual JACK ports,
and scores what reaches the second. Either way `mir_eval` scores the strikes, after one constant delay is
taken off: the stated one, or through the ports the median, which is printed.
"""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from mir_eval import transcription
from mir_eval.util import midi_to_hz

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from harness.live_piano import LEAD_IN_S, copy_live, messages_of
from robolab_ros.audit.audit import Audit
from robolab_ros.models.instrument import instrument
from robolab_ros.piano import Score, read_score
from robolab_ros.piano.score.transforms import LIVE_DELAY_S


def opening(score: Score, seconds: float) -> Score:
    until_s = score.notes[0].start_s + seconds
    pedal = tuple((down_s, min(up_s, until_s)) for down_s, up_s in score.pedal_spans_s if down_s < until_s)
    return replace(
        score, notes=tuple(one for one in score.notes if one.start_s < until_s), pedal_spans_s=pedal
    )


def strikes(messages: list) -> np.ndarray:
    """Rows of time, pitch and velocity."""
    return np.array([(at_s, *data[1:]) for at_s, data in messages if data[0] == 0x90 and data[2]])


def in_process(score: Score, arguments: argparse.Namespace) -> tuple[np.ndarray, np.ndarray, str]:
    messages = messages_of(score)
    audit = Audit(instrument(88).robot.to_urdf()) if arguments.audit else None
    events, _ = copy_live(
        messages, delay_s=arguments.delay, engine=arguments.engine, observer=audit and audit.add_sample
    )
    note = ""
    if audit:
        for event in events:
            audit.add_event(
                replace(event, time_s=event.time_s + LEAD_IN_S - messages[0][0] + arguments.delay)
            )
        note = f"audit faults: {sum(audit.report(finished=True)['violations'].values())}"
    return strikes(messages), strikes([(event.time_s, event.data) for event in events]), note


def through_ports(score: Score, arguments: argparse.Namespace) -> tuple[np.ndarray, np.ndarray, str]:
    from harness.jack import jack_server, virtual_port
    from harness.live import Live
    from robolab_ros.graph import piano_topics as topics

    sent, heard = [], []
    with (
        jack_server(period_frames=64) as env,
        virtual_port("Keys") as keyboard,
        virtual_port("Synth", listens=True) as synth,
        Live(env) as live,
    ):
        synth.set_callback(lambda message, _: heard.append((time.monotonic(), message[0])))
        options = ("--midi-in", "Keys", "--midi-out-port", "Synth", "--live-delay-s", arguments.delay)
        live.start("piano", "--engine", arguments.engine, "--without", "bridge,piano_audio", *options)
        live.wait_for(topics.TRANSPORT, lambda state: state["live"] and state["take"])
        live.watch(topics.REPORT)
        live.let_pass(1.0)
        messages = messages_of(score)
        zero_s = time.monotonic() - messages[0][0]
        for at_s, data in messages:
            time.sleep(max(0.0, zero_s + at_s - time.monotonic()))
            keyboard.send_message(data)
            sent.append((time.monotonic(), data))
        live.let_pass(arguments.delay + 1.5)
        own = live.wait_for(topics.REPORT)
    wanted, played = strikes(sent), strikes(heard)
    after_s = played[:, 0] - wanted[:, :1]
    near = (wanted[:, 1:2] == played[:, 1]) & (abs(after_s - arguments.delay - 0.1) < 0.15)
    played[:, 0] -= (delay_s := np.median(after_s[near]))
    at_keys = f"F1 {own['note_f1']:.3f}, p95 {own['onset_error_ms']['p95']} ms"
    return wanted, played, f"port to port {1000 * delay_s:.0f} ms; at the keys, by its own report: {at_keys}"


def errors(wanted: np.ndarray, played: np.ndarray) -> np.ndarray:
    """Of each matched note: in time, pitch and velocity."""
    zero_s = min(wanted[:, 0].min(), played[:, 0].min())
    sides = [(rows[:, :1] - zero_s + [0, 1], midi_to_hz(rows[:, 1])) for rows in (wanted, played)]
    pairs = np.array(transcription.match_notes(*sides[0], *sides[1], offset_ratio=None)).reshape(-1, 2)
    return np.abs(wanted[pairs[:, 0]] - played[pairs[:, 1]])


def row(name: str, wanted: int, played: int, found: np.ndarray, note: str = "") -> None:
    p95_ms = 1000 * np.percentile(found[:, 0], 95, method="inverted_cdf")
    counts = f"{wanted} | {wanted - len(found)} | {played - len(found)}"
    figures = f"{2 * len(found) / (wanted + played):.4f} | {p95_ms:.1f} | {found[:, 2].mean():.1f}"
    print(f"| {name} | {counts} | {figures} | {note} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=np.inf, help="Only the start of each piece.")
    parser.add_argument("--delay", type=float, default=LIVE_DELAY_S)
    parser.add_argument("--engine", default="pybullet")
    parser.add_argument("--audit", action="store_true")
    parser.add_argument("--port", action="store_true")
    arguments, results = parser.parse_args(), []
    print(
        "| piece | notes | missed | extra | note F1 | p95 onset, ms | velocity error | |\n" + "|---" * 8 + "|"
    )
    for file in arguments.files:
        score = opening(read_score(file), arguments.seconds)
        wanted, played, note = (through_ports if arguments.port else in_process)(score, arguments)
        results.append((len(wanted), len(played), errors(wanted, played)))
        row(file.stem, *results[-1], note)
    wanted_counts, played_counts, found = zip(*results, strict=True)
    row("all", sum(wanted_counts), sum(played_counts), np.vstack(found))


if __name__ == "__main__":
    main()
