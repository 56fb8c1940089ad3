"""The one check of outputs, writes that fail, and text that a terminal would obey."""

import json
import os
import resource
import signal
import wave
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robolab_ros.bags.format import Recorded
from robolab_ros.bags.writer import BagWriter
from robolab_ros.cli.main import main
from robolab_ros.errors import OutputError
from robolab_ros.graph.specs import STATE
from robolab_ros.outputs import check_outputs, write_text
from robolab_ros.paths import fixtures_dir
from robolab_ros.piano.sound.samples import load_samples
from robolab_ros.piano.sound.wav import WavRecorder, write_wav
from robolab_ros.text import printable


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A working folder with a score, a bag, a hand recording and other names for them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ROBOLAB_DATA_DIR", str(tmp_path))
    (tmp_path / "a.mid").write_bytes((fixtures_dir() / "pieces/reference-phrase.mid").read_bytes())
    (tmp_path / "hands.jsonl.gz").write_bytes((fixtures_dir() / "hands/sandbox.jsonl.gz").read_bytes())
    bag = BagWriter(tmp_path / "bag", "piano")
    bag.add_topic("/x", "std_msgs/msg/Empty", "", STATE)
    bag.write(Recorded("/x", b"\0\1\0\0\0", 1, 1))
    bag.close()
    (tmp_path / "empty").mkdir()
    monkeypatch.setenv("ROBOLAB_CACHE_DIR", str(tmp_path / "cache"))
    stored = "cache/whisper-tiny-v1/config.json", "set/meta/info.json", "set/data/file-000.parquet"
    for name in ("table_memory.json", *stored):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("{}")
    os.link("table_memory.json", "remembered")
    os.link("a.mid", "hard.mid")
    os.link("bag/bag_0.mcap", "hard.wav")
    for name, target in {"soft.mid": "a.mid", "loop": "loop", "lost": "nope/x", "later": "r.json"}.items():
        (tmp_path / name).symlink_to(target)
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("play a.mid --midi-out hard.mid", "that is the score itself (a.mid)"),
        ("play ~/a.mid --wav soft.mid", "the score itself"),
        ("piano --score soft.mid --csv bag/../a.mid", "the score itself"),
        ("play --report r.json --csv later", "already another output"),
        ("play --report loop", "symbolic links"),
        ("play --report lost", "there is no folder"),
        (f"play --report {'x' * 300}", "too long"),
        ("replay bag --wav bag/bag_0.mcap", "that is the input"),
        ("replay bag --wav hard.wav", "that is the input"),
        ("replay bag/bag_0.mcap --wav bag/metadata.yaml", "belongs to a recording"),
        ("analyze bag --report bag/bag_1.mcap", "belongs to a recording"),
        ("analyze ~/bag --csv hard.wav", "that is the input"),
        ("piano --record same --report same", "must hold nothing else"),
        ("piano --record empty --wav empty/a.wav", "must hold nothing else"),
        ("arm --record bag", "never overwrites"),
        ("arm --record a.mid/run", "Not a directory"),
        ("track hands.jsonl.gz --save nope/x.jsonl", "there is no folder nope"),
        ("track hands.jsonl.gz --save=~/hands.jsonl.gz", "that is the input"),
        ("do wave --report arm_memory.json", "the arm's memory"),
        ("do --scene table home --report table_memory.json", "the table's memory"),
        ("play --report bag/../table_memory.damaged-1.json", "the table's memory"),
        ("play --csv remembered", "the table's memory"),
        ("arm --record arm_memory.json", "the arm's memory"),
        ("play --report cache/whisper-tiny-v1/config.json", "robolab's cache"),
        ("analyze bag --report set/meta/info.json", "part of the data set"),
        ("play --wav set/data/file-000.parquet", "part of the data set"),
        (f"play --midi-out {fixtures_dir()}/pieces/reference-phrase.mid", "own files"),
    ],
)
def test_a_harmful_output_is_refused_before_any_work(files, capsys, line, reason):
    before = files()
    assert main(line.split()) == 2
    printed = capsys.readouterr()
    assert reason in printed.err and not printed.out
    assert files() == before


def test_harmless_outputs_are_allowed(files, tmp_path):
    for _ in range(2):
        assert main(["do", "--scene", "sandbox", "clear all", "--report=~/bag/report.json"]) == 0
        check_outputs(
            ["bag/report.json", "set/report.json", "report.json", os.devnull, os.devnull],
            ["bag"],
            ["new/run"],
        )
    assert json.loads((tmp_path / "bag/report.json").read_text())["version"] == 1


def test_a_rewritten_file_keeps_its_link_and_permissions(files, tmp_path):
    (tmp_path / "a.mid").chmod(0o600)
    write_text("soft.mid", "new")
    assert (tmp_path / "soft.mid").is_symlink() and (tmp_path / "a.mid").read_text() == "new"
    assert (tmp_path / "a.mid").stat().st_mode & 0o777 == 0o600


@contextmanager
def files_limited_to(size_bytes):
    before, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("write", [lambda p: write_text(p, "x" * 99_999), lambda p: write_wav([], p, 1.0)])
def test_a_failed_write_names_the_file_and_leaves_the_old_one(files, write):
    before = files()
    with pytest.raises(OutputError, match=r"cannot write a\.mid: "), files_limited_to(50_000):
        write("a.mid")
    assert files() == before


def test_a_live_wav_replaces_the_old_file_only_once_it_is_whole(tmp_path):
    (path := tmp_path / "a.wav").write_text("old")
    recorder = WavRecorder(path, load_samples())
    recorder.extend_to(0.1)
    assert path.read_text() == "old"
    recorder.close()
    with wave.open(str(path)) as sound:
        assert sound.getnframes() > 0 and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("command", ["score", "analyze", "track"])
def test_no_name_reaches_the_terminal_as_an_escape(command, capsys):
    assert main([command, "\x1b]0;\udce9.jsonl"]) == 2
    printed = capsys.readouterr().err
    assert "\\u001b]0;\\xe9" in printed and "\x1b" not in printed


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=(), exclude_characters="<&]")))
def test_printable_text_is_valid_xml_and_has_no_control_codes(text):
    safe = printable(text)
    assert (ElementTree.fromstring(f"<a>{safe}</a>".encode()).text or "") == safe
    assert all(ord(letter) >= 32 and not 127 <= ord(letter) < 160 for letter in safe)


def test_ordinary_text_in_any_script_is_left_alone():
    assert printable(text := "Für Elise\u3000エリーゼ 👩\u200d🔬") == text
