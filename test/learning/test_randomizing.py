import pickle
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from robolab_ros.envs import TaskEnv
from robolab_ros.errors import InputError
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.scenery import COLORS
from robolab_ros.models.world_file import ObjectSpec, WorldSpec, load_world
from robolab_ros.physics.cameras import Cameras
from robolab_ros.physics.randomizing import draw_objects, draw_scenery
from robolab_ros.physics.world import World

CELL = builtin_cell(1)
RANGED = """objects:
  die:
    shape: box
    size_m: [[0.02, 0.06], 0.04, [0.02, 0.06]]
    position_m: [-0.2, 0.3]
    color: [red, "#0000ff"]
    mass_kg: [0.1, 0.2]
    friction: [0.2, 0.9]
  ball: {shape: sphere, radius_m: [0.01, 0.03], position_m: [-0.2, -0.3], color: [[0.5, 1], 0, [0, 0.2]]}
cameras:
  eye: {position_m: [[-0.6, -0.4], 0, 1.2], look_at_m: [0, 0, 0.8], fov_deg: [40, 70], width: 64, height: 48}
light: {brightness: [0.1, 0.9]}
"""
LOOKING_DOWN = "cameras:\n  top: {position_m: [-0.3, 0.4, 1.3], look_at_m: [-0.3, 0.4, 0], fov_deg: 20%s}"


def world_of(tmp_path, text):
    (tmp_path / "world.yaml").write_text(f"version: 1\n{text}\n")
    return load_world(tmp_path / "world.yaml")


def picture_of(spec, camera="top", seed=0):
    with World(CELL, spec, engine="mujoco") as world, closing(Cameras(CELL, spec)) as cameras:
        cameras.vary(seed)
        return cameras.render(camera, world.joint_sample(), world.objects())


def test_each_range_is_drawn_from_and_survives_json(tmp_path):
    spec = world_of(tmp_path, RANGED)
    assert WorldSpec.model_validate_json(spec.model_dump_json()) == spec
    worlds = [draw_scenery(draw_objects(spec, CELL, seed), seed, False) for seed in range(60)]
    for read, low, high in [
        (lambda world: world.objects["die"].size_m[0], 0.02, 0.06),
        (lambda world: world.objects["die"].size_m[1], 0.04, 0.04),
        (lambda world: world.objects["die"].mass_kg, 0.1, 0.2),
        (lambda world: world.objects["die"].friction, 0.2, 0.9),
        (lambda world: world.objects["ball"].rgba[0], 0.5, 1),
        (lambda world: world.cameras["eye"].position_m[0], -0.6, -0.4),
        (lambda world: world.cameras["eye"].fov_deg, 40, 70),
        (lambda world: world.light.brightness, 0.1, 0.9),
    ]:
        values, near = [*map(read, worlds)], (high - low) / 8
        assert low <= min(values) <= low + near and high - near <= max(values) <= high
    assert {world.objects["die"].color_word for world in worlds} == {"red", "blue"}


@pytest.mark.parametrize(
    ("good", "bad", "told"),
    [
        ("[0.1, 0.2]", "[0.2, 0.1]", r"a range is \[low, high\], not \[0.2, 0.1\]"),
        ("[0.1, 0.2]", "[0.1, 0.2, 0.3]", "mass_kg must have 2 items"),
        ("[0.1, 0.2]", "[light, heavy]", "mass_kg"),
        ("[0.1, 0.2]", "[0,15]", "mass_kg"),
        ("[40, 70]", "[40, 170]", "fov_deg must be from 5 to 150"),
        ('"#0000ff"', "bleu", "did you mean 'blue'"),
    ],
)
def test_a_bad_range_is_refused_with_its_line(tmp_path, good, bad, told):
    with pytest.raises(InputError, match=rf"line \d+.*{told}"):
        world_of(tmp_path, RANGED.replace(good, bad))


@pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
def test_physics_has_the_size_that_was_drawn_after_any_reset(tmp_path, engine):
    spec, heights_m = world_of(tmp_path, RANGED), set()
    with World(CELL, spec, 0, engine=engine) as world, World(CELL, spec, 2, engine=engine) as fresh:
        for seed, reset in ((1, world.reset), (2, world.reset_objects)):
            reset(seed)
            world.advance(40)
            die = world.objects()[0]
            assert die.position_m[2] == pytest.approx(0.8 + die.size_m[2] / 2, abs=3e-4)
            heights_m.add(die.size_m[2])
        assert len(heights_m) == 2 and world.spec == fresh.spec and world.time_s == pytest.approx(0.4)


def test_randomising_keeps_each_colours_word_and_the_users_own_ranges():
    block = {"shape": "box", "size_m": (0.04,) * 3, "position_m": ((-0.2, 0), 0), "friction": (0.3, 0.31)}
    spec = WorldSpec(objects={word: ObjectSpec(**block, color=word) for word in COLORS})
    drawn = [draw_objects(spec, CELL, seed, dict.fromkeys(COLORS, 0.1)).objects for seed in range(30)]
    for word in COLORS:
        own = [objects[word] for objects in drawn]
        assert all(each.color_word == word and 0.3 <= each.friction <= 0.31 for each in own)
        assert all(len({getattr(each, key) for each in own}) > 20 for key in ("rgba", "size_m", "mass_kg"))


def test_a_camera_is_exact_until_it_is_given_faults(tmp_path):
    exact = picture_of(world_of(tmp_path, LOOKING_DOWN % ""))
    spec = world_of(tmp_path, LOOKING_DOWN % ", color_noise: 0.02, depth_noise_m: 0.01")
    noisy = picture_of(spec)
    assert exact.depth_m == pytest.approx(np.full((240, 320), 0.5), abs=1e-5)
    assert (noisy.rgb - exact.rgb.astype(float)).std() == pytest.approx(0.02 * 255, rel=0.03)
    assert noisy.depth_m.std() == pytest.approx(0.01 * 0.5**2, rel=0.03)
    assert not np.array_equal(picture_of(spec, seed=1).rgb, noisy.rgb)


def test_a_photograph_lies_on_the_table_as_the_top_camera_would_take_it(tmp_path):
    depth_m, width_m = CELL.table_size_m
    rgb = np.zeros((round(100 * depth_m), round(100 * width_m), 3), np.uint8)
    rgb[len(rgb) // 2 :, :, 1] = rgb[:, : rgb.shape[1] // 2, 0] = 255
    Image.fromarray(rgb).save(tmp_path / "table.png")
    seen = picture_of(world_of(tmp_path, "table: {image: table.png}")).rgb[..., :2] > 100
    corners = [seen[row, column].tolist() for row in (30, 210) for column in (30, 290)]
    assert corners == [[True, False], [False, False], [True, True], [False, True]]
    with pytest.raises(InputError, match=r"lost\.png cannot be read as an image"):
        picture_of(world_of(tmp_path, "table: {image: lost.png}"))


@pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
def test_a_seed_or_a_state_gives_the_same_randomised_episode_with_its_pictures(engine):
    with (
        TaskEnv("Lift", randomize=True, engine=engine) as env,
        TaskEnv("Lift", randomize=True, engine=engine) as other,
    ):

        def seen(each):
            picture = each.picture("wrist")
            return each.world.measure().frames.tobytes(), picture.rgb.tobytes(), picture.depth_m.tobytes()

        env.reset(seed=3)
        expert, actions, start = env.expert(), [], seen(env)
        while not env.referee.success:
            if env.steps == 6:
                state = pickle.dumps(env.get_state())
            actions.append(expert())
            env.step(actions[-1])
            assert env.steps < 80
        other.reset(seed=4)
        assert all(ours != theirs for ours, theirs in zip(start, seen(other), strict=True))
        other.set_state(pickle.loads(state))
        for action in actions[6:]:
            other.step(action)
        assert seen(other) == seen(env)
        other.reset(seed=3)
        assert seen(other) == start and np.array_equal(other.expert()(), actions[0])
    with TaskEnv("Lift", engine=engine) as plain, pytest.raises(InputError, match="not from a world"):
        plain.set_state(pickle.loads(state))


def test_randomised_servos_start_elsewhere_lag_sag_and_have_play():
    found = []
    with World(CELL, WorldSpec(), engine="mujoco", randomize=True) as world:
        home, pan = np.array(CELL.home_positions), np.eye(len(CELL.limits))[0]
        for seed in range(12):
            world.reset(seed)
            start = world.measure().positions.copy()
            world.follow(np.linspace(start, start + 0.25 * pan, 101)[1:])
            lag_s = (start[0] + 0.25 - world.measure().positions[0]) / 0.5
            world.follow(np.tile(start + 0.25 * pan, (100, 1)))
            short_deg = np.degrees(start + 0.25 * pan - world.measure().positions)
            found.append((np.abs(start - home).max(), lag_s, short_deg[0], np.abs(short_deg[1:3]).max()))
    lowest, highest = np.min(found, axis=0), np.max(found, axis=0)
    assert (lowest > (0.05, 0.004, 0, 0)).all() and (highest < (0.25, 0.062, 0.31, 1.0)).all()
    assert (highest > (0.2, 0.04, 0.2, 0.4)).all()
