"""How many spoken commands are understood, missed or mistaken: python benchmarks/sandbox_speech.py

Three voices each of espeak-ng and piper say seeded commands, other remarks ("do not delete that") and
sound-alikes ("the elite"). The remarks and the sound-alikes were in view when the thresholds were set.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.voices import CHATTER, ESPEAK_VOICES, PIPER_VOICES, SOUND_ALIKES, commands, speak
from robolab_ros.sandbox.commands import GRAMMAR, command_in
from robolab_ros.speech.audio import RATE_HZ, file_sound
from robolab_ros.speech.model import speech_model
from robolab_ros.speech.recogniser import Recogniser
from robolab_ros.speech.transcripts import transcripts

VOICES = (*ESPEAK_VOICES, *PIPER_VOICES)
PAUSE_S = 0.7
# A bar stands for the pause.
PAUSED = (
    ("please do not|clear everything", None),
    ("never|delete", None),
    ("clear everything|except the cube", None),
    ("make a red|cube", "create red cube"),
    ("add a|blue sphere", "create blue sphere"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tiny")
    parser.add_argument("--commands", type=int, default=30, help="for each voice")
    parser.add_argument("--seed", type=int, default=5100)
    parser.add_argument("--voices", nargs="+", default=VOICES)
    arguments = parser.parse_args()
    recogniser = Recogniser(speech_model(arguments.model), grammar=GRAMMAR)
    with tempfile.TemporaryDirectory() as folder:

        def hear(text: str, voice: str) -> list[str]:
            sound = []
            for phrase in text.split("|"):
                sound += file_sound(speak(phrase, voice, Path(folder, "said.wav")))
                sound.append(np.zeros(round(PAUSE_S * RATE_HZ), np.float32))
            return list(transcripts(sound, recogniser.transcribe, GRAMMAR, live=False))

        def is_right(text: str, meant: str | None, voice: str) -> bool:
            return set(map(command_in, hear(text, voice))) - {None} == {meant} - {None}

        for place, voice in enumerate(arguments.voices):
            # A voice says the same whichever others run beside it.
            number = VOICES.index(voice) if voice in VOICES else place
            chatter = [(text, None) for text in CHATTER[number % 2 :: 2]]
            right = wrong = 0
            for text, meant in [*commands(arguments.commands, arguments.seed + number), *chatter]:
                texts = hear(text, voice)
                heard = set(map(command_in, texts)) - {None}
                right, wrong = right + (heard == {meant}), wrong + bool(heard - {meant})
                if heard != {meant} - {None}:
                    print(f"  {voice} said {text!r}, heard as {texts}", flush=True)
            obeyed = [text for text in SOUND_ALIKES if any(map(command_in, hear(text, voice)))]
            misheard = [
                text for text, meant in (*PAUSED, ("undo", "undo")) if not is_right(text, meant, voice)
            ]
            print(
                f"{voice}: {right} of {arguments.commands} commands right; "
                f"{wrong} wrong, from those and {len(chatter)} other remarks; "
                f"{len(obeyed)} of {len(SOUND_ALIKES)} sound-alikes obeyed {obeyed}; "
                f"of undo and {len(PAUSED)} sentences with a pause, misheard {misheard}",
                flush=True,
            )


if __name__ == "__main__":
    main()
