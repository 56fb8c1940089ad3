"""Synthetic speakers, and seeded things for them to say."""

import random
import subprocess
import wave
from functools import cache

from robolab_ros.models.sandbox import COLORS, SHAPES
from robolab_ros.speech.libraries import speech_library

_PIPER = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}
PIPER_VOICES = tuple(_PIPER)
ESPEAK_VOICES = ("en-us", "en-gb", "en-us+f3")

CHATTER = (
    "what time is it",
    "I like the red cube",
    "do not delete that",
    "make a cup of tea",
    "is it all clear",
    "create a pink sphere",
    "add a green cone",
    "she said she would remove the old shelves tomorrow",
    "that pyramid is in Egypt",
    "never clear everything",
    "thank you",
    "the meeting is at three",
    "we need a bigger box",
    "make a black cube",
    "it is complete",
    "hello there",
)
# Each is within a syllable or so of a command.
SOUND_ALIKES = (
    "the elite",
    "review",
    "hear all",
    "clean everything",
    "not a cube",
    "I had a red box",
    "make a spear",
    "make a tube",
    "add a fox",
    "add a period",
)


@cache
def _piper(voice):
    hub = speech_library("huggingface_hub")
    model, _ = (hub.hf_hub_download("rhasspy/piper-voices", _PIPER[voice] + end) for end in ("", ".json"))
    return speech_library("piper").PiperVoice.load(model)


def speak(text, voice, path):
    if voice in _PIPER:
        # Without its random variation, a voice says the same thing the same way every time.
        steady = speech_library("piper").SynthesisConfig(noise_scale=0, noise_w_scale=0)
        with wave.open(str(path), "wb") as file:
            _piper(voice).synthesize_wav(f"{text}.", file, steady)
    else:
        subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "-w", path, text], check=True)
    return path


def commands(count, seed):
    """What to say, and the command that it means."""
    rng = random.Random(seed)
    for _ in range(count):
        if rng.random() < 0.2:
            text = rng.choice(["delete", "remove", "clear all", "clear everything"])
            yield text, "clear all" if "clear" in text else "delete"
            continue
        verb, color = rng.choice(["create", "make", "add", "spawn"]), rng.choice([*COLORS, ""])
        shape, article = rng.choice([*SHAPES, "box"]), rng.choice(["", "an" if color == "orange" else "a"])
        meaning = f"create {color} {shape.replace('box', 'cube')}"
        yield " ".join(f"{verb} {article} {color} {shape}".split()), " ".join(meaning.split())
