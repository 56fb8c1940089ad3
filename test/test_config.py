"""Settings read the same however they were saved, and a mistake is named."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field

from robolab_ros.config import MAX_SETTINGS_BYTES, load_settings
from robolab_ros.errors import InputError


@dataclass(frozen=True)
class Grip:
    force_n: Annotated[float, Field(ge=0, le=100)] = 60.0
    jaws: int = 2


@dataclass(frozen=True)
class Settings:
    name: str
    grip: Grip = Grip()
    offset_m: tuple[float, float] = (0.0, 0.0)
    enabled: bool = False
    side: Literal["left", "right"] = "left"
    model: Path | None = None
    gains: dict[str, float] = field(default_factory=dict)


CLEAN = """\
version: 1
name: café
grip:
  force_n: 1.0
  jaws: 3
offset_m: [0.001, -2.0]
enabled: true
side: right
model: modèles/main.task
gains:
  wrist: 2.0
"""

SAVED = {
    "clean": CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "tabs": CLEAN.replace("  ", "\t").encode(),
    "no-break spaces": CLEAN.replace(" ", "\xa0").encode(),
    "no last line end": CLEAN.rstrip().encode(),
    "marker and comments": ("--- # mine\n\n" + CLEAN.replace("\n", "  # why\n")).encode(),
    "1 for 1.0": CLEAN.replace("1.0", "1").replace("2.0", "2").encode(),
    "3.0 for 3": CLEAN.replace("3", "3.0").replace("version: 1", "version: 1.0").encode(),
    "exponent": CLEAN.replace("0.001", "1e-3").encode(),
    "quoted": CLEAN.replace("1.0", '"1.0"').replace("true", "'true'").encode(),
    "typographic minus": CLEAN.replace("-2.0", "−2.0").encode(),
    "whole number with an exponent": CLEAN.replace("3", "3e0").encode(),
    "utf-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "capitals": CLEAN.replace("true", "Yes").replace("right", "RIGHT").encode(),
}


def read(folder, data):
    path = folder / "réglages.yaml"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_settings(Settings, path)


@pytest.mark.parametrize("how", SAVED)
def test_every_way_of_saving_reads_the_same(tmp_path, how):
    model = tmp_path / "modèles/main.task"
    expected = Settings("café", Grip(1.0, 3), (0.001, -2.0), True, "right", model, {"wrist": 2.0})
    assert repr(read(tmp_path, SAVED[how])) == repr(expected)


@pytest.mark.parametrize("word", ["no", "1.10", "007", "null"])
def test_text_stays_text(tmp_path, word):
    assert read(tmp_path, f"version: 1\nname: {word}").name == word


@pytest.mark.parametrize("encoding", ["shift_jis", "cp1251", "mac_roman", "gbk"])
def test_comments_in_any_other_encoding_do_no_harm(tmp_path, encoding):
    comment = "# 設定、です — настройки é\n".encode(encoding, errors="ignore")
    assert read(tmp_path, comment + b"version: 1\nname: mine\n").name == "mine"


def test_a_later_file_overrides_only_its_own_keys(tmp_path):
    (tmp_path / "a").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "b").write_text("version: 1\ngrip:\n  jaws: 5\nmodel: null")
    merged = load_settings(Settings, tmp_path / "a", tmp_path / "b")
    assert (merged.name, merged.grip, merged.model) == ("café", Grip(1.0, 5), None)


def test_a_section_whose_lines_are_all_commented_out_changes_nothing(tmp_path):
    (tmp_path / "a").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "b").write_text("version: 1\ngrip:\n  # jaws: 5\n")
    assert load_settings(Settings, tmp_path / "a", tmp_path / "b").grip == Grip(1.0, 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("force_n", "forse_n", r"line 4: unknown key 'grip.forse_n'; did you mean 'force_n'\?"),
        ("1.0", "1,5", "line 4: grip.force_n has '1,5', which looks like a decimal comma: write 1.5"),
        ("1.0", "nan", "must be a number"),
        ("1.0", "101", "grip.force_n must be from 0 to 100, not 101"),
        ("jaws: 3", "jaws: 2.5", "grip.jaws must be a whole number"),
        ("true", "maybe", "enabled must be true or false"),
        ("right", "rihgt", r"did you mean 'right'\?"),
        (", -2.0", "", "offset_m must have 2 items, not 1"),
        ("side: right", "name: twice", "line 8: 'name' is set twice"),
        ("name: café\n", "", "the key 'name' is missing"),
        ("version: 1\n", "", "add the line `version: 1`"),
        ("version: 1", "version: 2", "has version 2, and this release reads version 1"),
        ("[", "[[", "is not valid YAML"),
        (CLEAN, "", "must hold `key: value` lines"),
        pytest.param("café", "x" * MAX_SETTINGS_BYTES, "larger than the 256 KiB limit", id="oversized"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, CLEAN.replace(old, new))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent\.yaml"):
        load_settings(Settings, tmp_path / "absent.yaml")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text("[]{}:&*!|>?-#'\"\n \0ae1.~", max_size=6))
def test_damage_gives_settings_or_a_message(tmp_path_factory, place, cut, inserted):
    try:
        found = read(tmp_path_factory.getbasetemp(), CLEAN[:place] + inserted + CLEAN[place + cut :])
    except InputError as error:
        assert "réglages.yaml" in str(error)
    else:
        assert isinstance(found.grip.force_n, float)
