"""How many spoken commands are understood, missed or mistaken: python benchmarks/sandbox_speech.py"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from harness.voices import CHATTER, ESPEAK_VOICES, PIPER_VOICES, SOUND_ALIKES, commands, speak
from robolab_ros.sandbox.commands import GRAMMAR, command_in
from robolab_ros.speech.audio import file_sound
from robolab_ros.speech.model import speech_model
from robolab_ros.speech.recogniser import Recogniser
from robolab_ros.speech.utterances import utterances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tiny")
    parser.add_argument("--commands", type=int, default=30, help="for each voice")
    parser.add_argument("--seed", type=int, default=5100)
    parser.add_argument("--voices", nargs="+", default=[*ESPEAK_VOICES, *PIPER_VOICES])
    arguments = parser.parse_args()
    recogniser = Recogniser(speech_model(arguments.model), grammar=GRAMMAR)
    with tempfile.TemporaryDirectory() as folder:

        def hear(text: str, voice: str) -> list[str]:
            sound = file_sound(speak(text, voice, Path(folder, "said.wav")))
            return [recogniser.transcribe(each) for each in utterances(sound)]

        for number, voice in enumerate(arguments.voices):
            chatter = [(text, None) for text in CHATTER[number % 2 :: 2]]
            right = wrong = 0
            for text, meant in [*commands(arguments.commands, arguments.seed + number), *chatter]:
                texts = hear(text, voice)
                heard = set(map(command_in, texts)) - {None}
                right, wrong = right + (heard == {meant}), wrong + bool(heard - {meant})
                if heard != {meant} - {None}:
                    print(f"  {voice} said {text!r}, heard as {texts}", flush=True)
            obeyed = [text for text in SOUND_ALIKES if any(map(command_in, hear(text, voice)))]
            print(
                f"{voice}: {right} of {arguments.commands} commands right; "
                f"{wrong} wrong, from those and {len(chatter)} other remarks; "
                f"{len(obeyed)} of {len(SOUND_ALIKES)} sound-alikes obeyed {obeyed}",
                flush=True,
            )


if __name__ == "__main__":
    main()
