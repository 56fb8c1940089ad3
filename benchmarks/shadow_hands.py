"""Score ShadowPianist in RoboPianist: python benchmarks/shadow_hands.py [FILE.mid | FOLDER]...

With no argument it plays RoboPianist's built-in songs. It needs the `robopianist` extra. Each piece is played
once, for its first 40 s, with `gravity_compensation` and `trim_silence`.
The scores are those of its own MidiEvaluationWrapper. "idle" is for an action of zeros at every step, and
"planning" is all the policy's CPU time, in seconds for each second of music.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from mujoco_utils import composer_utils
from note_seq import sequences_lib
from robopianist import music
from robopianist.suite.tasks.piano_with_shadow_hands import PianoWithShadowHands
from robopianist.wrappers import MidiEvaluationWrapper

from robolab_ros.piano import ShadowPianist

COLUMNS = ("seconds", "F1", "precision", "recall", "pedal F1", "idle F1", "planning")


def environment(piece: str | Path, seconds: float) -> MidiEvaluationWrapper:
    """What `suite.load` makes, for the start of a piece."""
    midi = music.load(piece)
    first_s = min(note.start_time for note in midi.seq.notes)
    excerpt = sequences_lib.extract_subsequence(midi.seq, first_s, first_s + seconds)
    task = PianoWithShadowHands(
        music.midi_file.MidiFile(excerpt), gravity_compensation=True, trim_silence=True
    )
    env = composer_utils.Environment(task=task, strip_singleton_obs_buffer_dim=True, recompile_physics=False)
    return MidiEvaluationWrapper(env)


def measure(env: MidiEvaluationWrapper) -> list[float]:
    timestep, began_s = env.reset(), time.process_time()
    policy, steps = ShadowPianist(env), 0
    planning_s = time.process_time() - began_s
    while not timestep.last():
        began_s = time.process_time()
        action = policy(timestep)
        planning_s += time.process_time() - began_s
        timestep, steps = env.step(action), steps + 1
    played = env.get_musical_metrics()

    timestep = env.reset()
    while not timestep.last():
        timestep = env.step(np.zeros(env.action_spec().shape))
    music_s = steps * env.control_timestep()
    scores = [played[name] for name in ("f1", "precision", "recall", "sustain_f1")]
    return [music_s, *scores, env.get_musical_metrics()["f1"], planning_s / music_s]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=40.0, help="of each piece, from its first note")
    arguments = parser.parse_args()
    files = [
        file for path in arguments.paths for file in (sorted(path.glob("*.mid")) if path.is_dir() else [path])
    ]
    if arguments.paths and not files:
        parser.error("there is no .mid file there")

    def show(name: str, row: list[float]) -> None:
        print(f"{name:36}" + "".join(f"{value:10.3f}" for value in row), flush=True)

    print(" " * 36 + "".join(f"{name:>10}" for name in COLUMNS))
    rows = []
    for piece in files or music.DEBUG_MIDIS:
        rows.append(measure(environment(piece, arguments.seconds)))
        show(Path(piece).stem, rows[-1])
    show("mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
