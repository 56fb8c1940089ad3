"""Through the real voice detector and Whisper tiny. benchmarks/sandbox_speech.py is the full-size run."""

import json
import subprocess
import sys
import threading

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from harness.voices import commands, speak
from robolab_ros.errors import InputError
from robolab_ros.sandbox.commands import GRAMMAR, command_in
from robolab_ros.speech.audio import RATE_HZ, file_sound
from robolab_ros.speech.model import speech_model
from robolab_ros.speech.recogniser import Recogniser
from robolab_ros.speech.transcripts import transcripts
from robolab_ros.speech.utterances import MAX_UTTERANCE_S, Utterance, utterances

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(speech_model("tiny"), grammar=GRAMMAR)


@pytest.fixture
def hear(recogniser):
    def sentences(path):
        return transcripts(file_sound(path), recogniser.transcribe, GRAMMAR, live=False)

    return lambda path: [command_in(text) for text in sentences(path)]


def said(text, folder, voice="en-us"):
    return np.concatenate(list(file_sound(speak(text, voice, folder / "said.wav"))))


def test_commands_in_several_voices(hear, tmp_path):
    assert hear(speak("undo", "en-us+f3", tmp_path / "said.wav")) == ["undo"]
    voices, right = ("en-us", "ljspeech", "en-gb", "john"), 0
    for voice, (text, meant) in zip(voices, commands(len(voices), seed=0), strict=True):
        heard = set(hear(speak(text, voice, tmp_path / "said.wav"))) - {None}
        assert heard <= {meant}, f"{voice} said {text!r}"
        right += heard == {meant}
    assert right == len(voices)


@pytest.mark.parametrize(
    ("text", "voice", "meant"),
    [
        ("spawn a cylinder", "en-us", "create cylinder"),
        ("add a yellow cylinder", "en-us+f3", "create yellow cylinder"),
        ("add an orange pyramid", "en-us+f3", "create orange pyramid"),
        ("add a white pyramid", "en-gb", "create white pyramid"),
    ],
)
def test_the_prompt_does_not_turn_one_command_into_another(hear, tmp_path, text, voice, meant):
    assert set(hear(speak(text, voice, tmp_path / "said.wav"))) <= {None, meant}


@pytest.mark.parametrize(
    ("text", "voice"),
    [
        ("do not delete that", "en-gb-x-rp+m3"),
        ("they moved", "en-us"),
        ("add a red cone", "en-us+f3"),
        ("spawn a white rabbit", "en-us+f3"),
        ("I like the red cube", "john"),
    ],
)
def test_chatter_that_sounds_like_a_command_is_none(hear, tmp_path, text, voice):
    assert hear(speak(text, voice, tmp_path / "said.wav")) == [None]


@pytest.mark.parametrize(
    ("first", "second", "meant"),
    [("please do not", "clear everything", None), ("make a red", "cube", "create red cube")],
)
def test_a_sentence_is_heard_whole_across_a_pause(hear, tmp_path, first, second, meant):
    first, second = (said(text, tmp_path, "john") for text in (first, second))
    sound = np.concatenate([first, np.zeros(round(0.7 * RATE_HZ)), second])
    assert len(list(utterances([sound.astype(np.float32)]))) == 2
    soundfile.write(tmp_path / "paused.wav", sound, RATE_HZ)
    assert hear(tmp_path / "paused.wav") == [meant]


def test_a_very_short_word_reaches_whisper(tmp_path):
    subprocess.run(["espeak-ng", "-v", "en-gb", "-s", "350", "-w", tmp_path / "a.wav", "Stop!"], check=True)
    assert len(list(utterances(file_sound(tmp_path / "a.wav")))) == 1


def test_silence_and_noise_are_not_speech(hear, tmp_path):
    white = np.random.default_rng(0).normal(0, 0.1, 3 * RATE_HZ)
    rumble, hum = np.convolve(white, np.ones(64) / 8), 0.3 * np.sin(np.arange(3 * RATE_HZ) * np.pi / 160)
    for samples in (np.zeros(0), np.zeros(3 * RATE_HZ), white, rumble, hum):
        soundfile.write(tmp_path / "sound.wav", samples, RATE_HZ)
        assert hear(tmp_path / "sound.wav") == []


def test_the_robots_own_piano_gives_no_command(hear, robolab, tmp_path):
    done = robolab("play", "--wav", tmp_path / "piano.wav")
    assert done.returncode == 0, done.stderr
    assert np.abs(soundfile.read(tmp_path / "piano.wav")[0]).max() > 0.05
    assert not any(hear(tmp_path / "piano.wav"))


@pytest.mark.parametrize(
    ("name", "rate_hz", "channels", "subtype"),
    [
        ("phone.wav", 8000, 1, "ULAW"),
        ("disc.flac", 44100, 2, "PCM_16"),
        ("surround.wav", 96000, 6, "PCM_24"),
        ("mémo.ogg", 48000, 2, "VORBIS"),
        ("memo.mp3", 22050, 1, "MPEG_LAYER_III"),
    ],
)
def test_any_rate_and_channel_count_gives_the_same_utterance(tmp_path, name, rate_hz, channels, subtype):
    clean = said("make a blue sphere", tmp_path)
    tracks = np.zeros((-(-len(clean) * rate_hz // RATE_HZ), channels))
    # Only the last channel has the microphone on it.
    tracks[:, -1] = resample_poly(clean, rate_hz, RATE_HZ)
    soundfile.write(tmp_path / name, tracks, rate_hz, subtype)
    read = np.concatenate(list(file_sound(tmp_path / name)))[: len(clean)]
    assert np.corrcoef(read, clean)[0, 1] > 0.9
    assert len(list(utterances([read]))) == 1


def test_utterances_end_at_pauses_however_the_sound_is_cut_up(tmp_path):
    word, pause = said("clear everything", tmp_path), np.zeros(RATE_HZ, np.float32)
    sound = np.concatenate([word, pause, word])
    whole, pieces = ([each.end_s for each in utterances(np.array_split(sound, count))] for count in (1, 333))
    assert whole == pieces and whole[1] - whole[0] == pytest.approx(len(word) / RATE_HZ + 1, abs=0.15)


def test_work_begun_at_a_breath_is_abandoned_when_the_speech_goes_on(tmp_path):
    first, second = (np.trim_zeros(said(text, tmp_path)) for text in ("create a", "red cube"))
    sound = np.concatenate([first, np.zeros(round(0.3 * RATE_HZ), np.float32), second])
    calls = []

    def transcribe(utterance, abandoned):
        calls.append(len(utterance.samples))
        if len(calls) == 1:
            # This returns only if the listening goes on beside it.
            calls.append(abandoned.wait(60))
        return f"{len(utterance.samples)} samples"

    (whole,) = utterances([sound])
    assert list(transcripts([sound], transcribe)) == [f"{len(whole.samples)} samples"]
    assert calls[0] < len(whole.samples) and calls[1:] == [True, len(whole.samples)]


def test_an_abandoned_transcript_is_never_a_command(recogniser, tmp_path, monkeypatch):
    utterance, abandoned = Utterance(said("clear everything", tmp_path), 0), threading.Event()
    assert command_in(recogniser.transcribe(utterance, abandoned)) == "clear all"
    guesses, prompts = recogniser._guesses, []

    def interrupted(heard, prompt, duration_s):
        prompts.append(prompt)
        abandoned.set()
        return guesses(heard, prompt, duration_s)

    monkeypatch.setattr(recogniser, "_guesses", interrupted)
    assert recogniser.transcribe(utterance, abandoned) == ""
    assert GRAMMAR.decoy not in prompts


def test_speech_past_the_limit_comes_in_pieces_that_are_never_commands(recogniser, tmp_path):
    pieces = list(utterances([said("and so on " * 40, tmp_path)]))
    assert [piece.whole for piece in pieces] == [False, False]
    assert pieces[0].end_s == pytest.approx(MAX_UTTERANCE_S, abs=0.5)
    assert recogniser.transcribe(Utterance(said("delete", tmp_path), 0, whole=False)) == "Delete. [unclear]"


def test_hear_prints_each_utterance_and_names_bad_files(robolab, tmp_path):
    parts = [said(text, tmp_path) for text in ("create a red box", "what time is it")]
    soundfile.write(tmp_path / "two.wav", np.concatenate([parts[0], np.zeros(RATE_HZ), parts[1]]), RATE_HZ)
    (tmp_path / "notes.wav").write_text("not sound")
    done = robolab("hear", "notes.wav", "two.wav", "absent.wav", "--json", cwd=tmp_path)
    heard = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["source"], line["command"]) for line in heard] == [
        ("two.wav", "create red cube"),
        ("two.wav", None),
    ]
    assert heard[1]["text"].startswith("What")
    assert done.returncode == 2 and "notes.wav" in done.stderr and "absent.wav" in done.stderr


def test_an_unknown_model_lists_the_known_ones():
    with pytest.raises(InputError, match="tiny, base, small"):
        speech_model("huge")


def test_telemetry_is_off_before_any_library_that_has_it_loads():
    script = """
import os, sys
def check(event, arguments):
    if event == "import" and arguments[0] in ("onnxruntime", "huggingface_hub"):
        print(arguments[0], os.environ["ORT_DISABLE_TELEMETRY"], os.environ["HF_HUB_DISABLE_TELEMETRY"])
os.environ.update(ORT_DISABLE_TELEMETRY="0", HF_HUB_DISABLE_TELEMETRY="0")
sys.addaudithook(check)
from robolab_ros.cli.commands import hear
from robolab_ros.speech.utterances import utterances
list(utterances([]))
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert set(printed.splitlines()) == {"onnxruntime 1 1", "huggingface_hub 1 1"}
