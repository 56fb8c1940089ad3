"""Transcribe audio files, and show the sandbox command in each sentence."""

import argparse
import json
from functools import cache
from pathlib import Path

from robolab_ros.cli.files import each_file, note
from robolab_ros.sandbox.commands import GRAMMAR, command_in
from robolab_ros.speech.audio import file_sound
from robolab_ros.speech.model import speech_model
from robolab_ros.speech.recogniser import Recogniser
from robolab_ros.speech.transcripts import transcripts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="audio in any usual format")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each sentence")
    parser.add_argument(
        "--speech-model", default="auto", help="tiny, base, small or a faster-whisper folder; auto is base"
    )


def run(arguments: argparse.Namespace) -> int:
    @cache
    def recogniser() -> Recogniser:
        return Recogniser(speech_model(arguments.speech_model, note), grammar=GRAMMAR)

    def hear(source: str) -> None:
        sound = file_sound(Path(source))
        texts = transcripts(sound, lambda each, _: recogniser().transcribe(each), GRAMMAR, live=False)
        text = ""
        for text in filter(None, texts):
            command = command_in(text)
            if arguments.json:
                print(
                    json.dumps({"version": 1, "source": source, "text": text, "command": command}), flush=True
                )
            else:
                print(f'{source}: "{text}" -> {command or "no command"}', flush=True)
        if not (text or arguments.json):
            print(f"{source}: no speech")

    return each_file(arguments.files, hear)
