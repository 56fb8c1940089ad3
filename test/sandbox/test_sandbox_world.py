import json
import math
import re
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robolab_ros.errors import InputError, RefusedError
from robolab_ros.models.sandbox import COLORS, MAX_OBJECTS, SHAPES, Edit
from robolab_ros.physics.sandbox import STEP_S, SandboxSimulation
from robolab_ros.sandbox.commands import command_in
from robolab_ros.sandbox.editor import Editor
from robolab_ros.sandbox.offline import OfflineSandbox
from robolab_ros.sandbox.settings import sandbox_settings


@pytest.fixture
def world():
    with closing(SandboxSimulation(14)) as simulation:
        yield simulation


def run(world, duration_s):
    world.advance(round(duration_s / STEP_S))
    return {item.name: item.position_m for item in world.objects()}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size_m", [0.3, 4])
def test_scaling_changes_the_size_that_collides(world, shape, size_m):
    world.apply(Edit("create", "it", (0, 0, 1), shape=shape))
    world.apply(Edit("hold", "it", (0, 0, 2.5), size_m=size_m))
    run(world, 0.5)
    world.apply(Edit("release", "it"))
    assert run(world, 3)["it"][2] == pytest.approx(size_m / 2, abs=0.01)


def test_objects_stack_and_fall_when_their_support_goes(world):
    for shape in ("cube", "cylinder", "pyramid"):
        world.apply(Edit("create", shape, (0, 0, 0.5), shape=shape))
    assert [z for _, _, z in run(world, 5).values()] == pytest.approx([0.5, 1.5, 2.5], abs=0.01)
    world.apply(Edit("delete", "cube"))
    assert [z for _, _, z in run(world, 3).values()] == pytest.approx([0.5, 1.5], abs=0.01)


def test_a_held_object_shoves_others_and_cannot_enter_the_floor(world):
    world.apply(Edit("create", "held", (0, -2, 0.5)))
    world.apply(Edit("create", "other", (0, 0, 0.5)))
    for y in np.linspace(-2, 2, 40):
        world.apply(Edit("hold", "held", (0, y, -1)))
        places = run(world, 0.05)
    assert places["held"][2] > 0.47 and places["other"][1] > places["held"][1] + 0.9 > 1.5


def test_the_hand_has_one_strength_so_a_heavy_object_lifts_slowly_or_not_at_all(world):
    speeds_m_s = []
    for size_m in (2, 4, 5):
        world.apply(Edit("create", "it", (0, 0, 0), size_m=size_m))
        run(world, 0.5)
        world.apply(Edit("hold", "it", (0, 0, 100), size_m=size_m))
        run(world, 0.1)
        speeds_m_s.append(world.fastest_m_s())
        world.apply(Edit("clear"))
    # 100 kN against 800 kg, 6,340 kg (sizes go in steps) and 12,500 kg, less a little drag.
    assert speeds_m_s == pytest.approx([0.1 * (125 - 9.81), 0.1 * (15.78 - 9.81), 0], rel=0.02, abs=0.01)


def test_a_heavy_object_turns_later_and_is_thrown_slower(world):
    turns_rad, speeds_m_s = [], []
    for size_m in (1, 4):
        world.apply(Edit("create", "it", (0, 0, 20), size_m=size_m))
        world.apply(Edit("hold", "it", (0, 0, 20), (0, 0, math.sin(0.5), math.cos(0.5)), size_m))
        for duration_s in (0.25, 1.5):
            run(world, duration_s)
            turns_rad.append(2 * math.asin(world.objects()[0].orientation[2]))
        world.apply(Edit("release", "it", velocity_m_s=(20, 0, 0)))
        start_m = run(world, 0.25)["it"][0]
        speeds_m_s.append((run(world, 0.1)["it"][0] - start_m) / 0.1)
        world.apply(Edit("clear"))
    # 100 kN·m on 17,067 kg·m² for 0.25 s, and 100 kN on 6,400 kg for 0.2 s.
    assert turns_rad == pytest.approx([1, 1, 0.19, 1], abs=0.02)
    assert speeds_m_s == pytest.approx([20, 3.1], abs=0.25)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_hardest_throws_stay_inside_the_walls(world, shape):
    world.apply(Edit("create", "it", (0, 0, 1), shape=shape))
    for direction in np.random.default_rng(0).normal(size=(6, 3)):
        world.apply(Edit("hold", "it", (0, 0, 1), size_m=0.3))
        world.apply(Edit("release", "it", velocity_m_s=tuple(30 * direction / np.linalg.norm(direction))))
        path = np.array([run(world, 0.05)["it"] for _ in range(30)])
        assert np.abs(path[:, :2]).max() < 14.2 and path[:, 2].min() > -0.2


def test_an_object_falls_when_its_holder_goes_silent(world):
    world.apply(Edit("create", "it", (0, 0, 0.5)))
    world.apply(Edit("hold", "it", (0, 0, 5)))
    assert run(world, 1.9)["it"][2] == pytest.approx(5, abs=0.01)
    assert run(world, 3)["it"][2] == pytest.approx(0.5, abs=0.01)


def test_the_object_limit_is_kept_and_said():
    with closing(OfflineSandbox()) as sandbox:
        for number in range(MAX_OBJECTS + 1):
            sandbox.editor.command(f"add {SHAPES[number % 4]}")
        sandbox.advance(1)
        (refused,) = (answer for answer in sandbox.editor.take_answers() if not answer.ok)
        assert "at most 250" in refused.message and len(sandbox.simulation.objects()) == MAX_OBJECTS
        # Had any been made inside another, it would have been shot out.
        assert sandbox.simulation.fastest_m_s() < 12
        with pytest.raises(RefusedError, match="at most 250"):
            sandbox.simulation.apply(Edit("create", "extra"))


def test_a_command_succeeds_only_when_the_scene_shows_it(world):
    edits = []
    editor = Editor(sandbox_settings(), edits.append)
    for text in ("add cube", "add sphere", "delete"):
        editor.command(text)
    editor.observe(world.objects())
    assert editor.take_answers() == []
    for edit in edits:
        world.apply(edit)
    editor.observe(world.objects())
    assert [answer.ok for answer in editor.take_answers()] == [True] * 3
    editor.command("clear all")
    editor.give_up("no physics")
    assert [(answer.ok, answer.message) for answer in editor.take_answers()] == [(False, "no physics")]


def test_undo_puts_back_what_was_removed_where_it_stood():
    with closing(OfflineSandbox()) as sandbox:
        assert "nothing to undo" in sandbox.command("undo").message
        sandbox.simulation.apply(Edit("create", "big", (1.6, 0, 2), (0, 0, 0.1, 0.995), 2, color="orange"))
        for text in ("add cube", "add green cylinder", "add pyramid"):
            sandbox.command(text)
        before = {item.name: item for item in sandbox.simulation.objects()}
        for text in ("delete", "clear all", "clear all"):
            sandbox.command(text)
        assert sandbox.editor.undoable == "clear all"
        assert sandbox.command("Undo that.").message == "brought back 3 objects"
        assert sandbox.command("undo").message == "brought back pyramid_3"
        assert len(sandbox.simulation.objects()) == 4 and sandbox.editor.undoable == "create pyramid_3"
        for item in sandbox.simulation.objects():
            old = before[item.name]
            assert (item.shape, item.color, item.size_m) == (old.shape, old.color, old.size_m)
            assert item.position_m + item.orientation == pytest.approx(
                old.position_m + old.orientation, abs=0.01
            )


def test_undo_takes_back_the_last_thing_made_before_it_brings_back_an_older_one():
    with closing(OfflineSandbox()) as sandbox:
        for text in ("add cube", "delete", "add sphere"):
            sandbox.command(text)
        answers = [sandbox.command("undo").message for _ in range(3)]
        assert answers == ["removed sphere_2", "brought back cube_1", "removed cube_1"]
        assert not sandbox.simulation.objects() and sandbox.editor.undoable is None


@pytest.mark.parametrize("right", [0.3, 0.6, 1.0, 1.5, 2.5])
def test_after_an_orbit_a_typed_object_lands_in_sight_and_the_view_can_be_reset(right):
    with closing(OfflineSandbox()) as sandbox:
        editor, first = sandbox.editor, sandbox.editor.camera
        editor.aim("mouse", (0.9, 0.3))
        editor.camera = first.orbited(right, 0.1).zoomed(1.5)
        sandbox.command("add cube")
        screen, depth_m = editor.camera.project(sandbox.simulation.objects()[0].position_m)
        assert depth_m > 0 and all(0 < share < 0.8 for share in screen)
        assert sandbox.command("Reset the view, please").ok and editor.camera == first


def test_undo_drops_an_object_on_whatever_has_taken_its_place():
    with closing(OfflineSandbox()) as sandbox:
        assert sandbox.command("add cube").ok and sandbox.command("delete").ok
        sandbox.simulation.apply(Edit("create", "cube_2", (0, 0, 0.5)))
        assert sandbox.command("undo").ok
        heights_m = {item.name: item.position_m[2] for item in sandbox.simulation.objects()}
        assert heights_m == pytest.approx({"cube_2": 0.5, "cube_1": 1.5}, abs=0.01)


def test_commands_and_their_undo_between_two_scenes_are_all_answered(world):
    editor = Editor(sandbox_settings(), world.apply)
    for text in ("add cube", "delete", "undo", "clear all", "undo"):
        editor.command(text)
    editor.observe(world.objects())
    assert [answer.ok for answer in editor.take_answers()] == [True] * 5
    assert [item.name for item in world.objects()] == ["cube_1"]


@pytest.mark.parametrize(
    "fields",
    [{"position_m": (math.nan, 0, 0)}, {"size_m": 0}, {"orientation": (0, 0, 0, 0)}, {"color": "pink"}],
)
def test_a_malformed_edit_is_refused(fields):
    with pytest.raises(RefusedError):
        Edit("create", "it", **fields)


def test_the_whole_grammar():
    for verb in ("create", "make", "add", "spawn"):
        for color in (*COLORS, "grey", ""):
            for shape in (*SHAPES, "box"):
                meant = " ".join(
                    f"create {color} {shape}".replace("grey", "gray").replace("box", "cube").split()
                )
                assert command_in(f"{verb} {color} {shape}") == meant
                assert command_in(f" Please, {verb.upper()} a {color}\N{NO-BREAK SPACE}{shape}!\r\n") == meant
    assert {command_in(text) for text in ("delete", "Remove.", "delete that")} == {"delete"}
    assert {command_in(text) for text in ("clear all", "Clear everything!")} == {"clear all"}


@pytest.mark.parametrize(
    "text",
    [
        *("", "create", "red cube", "clear", "all clear", "create a pink cube", "make a red blue cube"),
        *("don’t delete", "do not clear all", "delete the red cube", "remove all", "make two cubes"),
        *("create a cube and a sphere", "I will make a box tomorrow", "add a great sphere", "delete " * 9999),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_fully_understood_is_no_command(text):
    assert command_in(text) is None


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(["make", "a", "red", "cube", "delete", "clear", "all", "not"])
        | st.text("aé'’ -.\0\n", max_size=3),
        max_size=5,
    )
)
def test_any_text_gives_a_well_formed_command_or_none(words):
    command = command_in(" ".join(words))
    assert command is None or (
        "not" not in words and re.fullmatch(r"create (\w+ )?\w+|delete|clear all", command)
    )


def test_a_settings_file_overrides_the_defaults_and_is_checked(tmp_path):
    path = tmp_path / "réglages.yaml"
    path.write_bytes(b"\xef\xbb\xbfversion: 1\r\nthrow:\r\n  max_speed_m_s: 9\r\n")
    assert (sandbox_settings(path).throw.max_speed_m_s, sandbox_settings(path).throw.min_speed_m_s) == (
        9,
        1.5,
    )
    for lines, complaint in (("pinch: {on_gap: 0.9}", "less than off_gap"), ("pinch: {on_gab: 1}", "on_gab")):
        path.write_text(f"version: 1\n{lines}\n")
        with pytest.raises(InputError, match=complaint):
            sandbox_settings(path)


def test_do_reports_the_measured_scene(robolab, tmp_path):
    texts = ("create an orange box", "add a grey pyramid", "make sphere", "delete", "juggle")
    done = robolab("do", *texts, "--scene", "sandbox", "--report", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert done.returncode == 1 and [command["ok"] for command in report["commands"]] == [True] * 4 + [False]
    assert report["before"] == []
    assert [(item["color"], item["shape"]) for item in report["after"]] == [
        ("orange", "cube"),
        ("gray", "pyramid"),
    ]
    assert [item["position"][2] for item in report["after"]] == pytest.approx([0.5, 1.5], abs=0.01)
