"""How often each mesh of a folder goes into a bin: python benchmarks/mesh_grasps.py FOLDER [--engine E]

The robot is told only the mesh and its mass, which is in the folder's masses.yaml (`NAME: kg`), or else that
of wood. Files are in metres, and one that is longer than 25 cm is shrunk to that. For each attempt the mesh
is let fall in a random orientation, and as it comes to rest it is laid at a random place. With --as-saved it
starts with its z up, at a random yaw. Then the skill `place_in` is run. Success is read from the engine: the
mesh is at rest, within the walls, and touches nothing but the bin.

Whether the gripper can hold a mesh at all as it lies is decided by `is_holdable`, which shares no code with
the planner. The time is the CPU time to plan and rehearse a `pick` of a prepared mesh, the first included.
"""

import argparse
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import trimesh
import yaml
from scipy.spatial.transform import Rotation

from robolab_ros.brain import Memory, Session, Table, choose_planner
from robolab_ros.brain.brain import Skills
from robolab_ros.errors import RobolabError
from robolab_ros.models import ObjectSpec, WorldSpec
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.robots import load_robot

LONGEST_M, BIN_M = 0.25, (0.34, 0.34, 0.08)


def is_holdable(mesh: trimesh.Trimesh, widest_m: float) -> bool:
    """Whether two points face each other within 20°, on a line within 30° of level, 5 mm or more above the
    table and 4 mm nearer than the fingers open; with 12 mm of room for a finger beside each, all the way up,
    and nothing more than 40 mm above them where the palm is."""
    points_m, faces = trimesh.sample.sample_surface(mesh, 2000, seed=0)
    normals, lines_m = mesh.face_normals[faces], points_m[:, None] - points_m
    widths_m = np.linalg.norm(lines_m, axis=2)
    lines = lines_m / (widths_m[..., None] + 1e-9)
    faces_out = (np.einsum("ijk,ik->ij", lines, normals) > np.cos(np.radians(20))) & (
        points_m[:, 2:] > mesh.bounds[0, 2] + 0.005
    )
    pairs = faces_out & faces_out.T & (widths_m < widest_m - 0.004) & (np.abs(lines[..., 2]) < 0.5)

    def is_free(at_m: np.ndarray, radius_m: float) -> bool:
        above_m = points_m[points_m[:, 2] > at_m[2]]
        return not (np.linalg.norm(above_m[:, :2] - at_m[:2], axis=1) < radius_m).any()

    return any(
        is_free((points_m[a] + points_m[b]) / 2 + (0, 0, 0.04), 0.03)
        and is_free(points_m[a] + 0.008 * lines[a, b], 0.006)
        and is_free(points_m[b] - 0.008 * lines[a, b], 0.006)
        for a, b in np.argwhere(np.triu(pairs))
    )


def lay(session: Session, mesh: trimesh.Trimesh, place_m: np.ndarray, turn: Rotation) -> trimesh.Trimesh:
    """Returns the mesh as it then lies."""
    runner = session.rig.runner
    world = runner.simulation
    for _ in range(2):
        height_m = TABLE_HEIGHT_M + 0.001 - turn.apply(np.array(mesh.vertices))[:, 2].min()
        world.set_pose("thing", (*place_m, height_m), tuple(turn.as_quat()))
        still, end_s = 0, world.time_s + 4
        while still < 4 and world.time_s < end_s:
            runner.run(0.1)
            still = (still + 1) * world.is_at_rest("thing")
        turn = Rotation.from_quat(world.pose("thing")[1])
    return trimesh.Trimesh(turn.apply(np.array(mesh.vertices)), mesh.faces, process=False)


def attempts(path: Path, mass_kg: float | None, given: argparse.Namespace, plans_s: list[float]) -> Counter:
    cell, mesh, counts = load_robot(given.robot, 1), trimesh.load_mesh(path), Counter()
    scale = min(1.0, LONGEST_M / mesh.extents.max())
    mesh.apply_scale(scale).apply_translation(-mesh.bounds.mean(axis=0))
    base_m, widest_m = np.array(cell.arms["right"].mount_m[:2]), cell.arms["right"].gripper.widest_m
    start_m, bin_m = (tuple(base_m + cell.scale * np.array([-0.45, y_m])) for y_m in (0.2, -0.25))
    objects = {
        "thing": ObjectSpec(shape="mesh", file=path, scale=scale, mass_kg=mass_kg, position_m=start_m),
        "bin": ObjectSpec(shape="container", size_m=BIN_M, position_m=bin_m, fixed=True),
    }
    table = Table(cell, world=WorldSpec(objects=objects), engine=given.engine)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(
            Session(choose_planner("offline", "", 1), Memory(Path(folder, "m.json")), embodiment=table)
        ) as session,
    ):
        world = session.rig.runner.simulation
        for seed in range(given.first_seed, given.first_seed + given.count):
            random = np.random.default_rng([seed, *path.stem.encode()])
            turn = Rotation.from_quat(random.normal(size=4) * ((0, 0, 1, 1) if given.as_saved else 1))
            session.reset()
            lying = lay(session, mesh, start_m + cell.scale * random.uniform((-0.1, -0.06), 0.1), turn)
            holdable = is_holdable(lying, widest_m)
            if seed == given.first_seed:
                began_s = time.process_time()
                try:
                    session.brain.consider(
                        Skills([{"skill": "pick", "object": "thing"}]), session.rig.world()
                    )
                    plans_s.append(time.process_time() - began_s)
                except RobolabError:
                    pass
            outcome = session.run_skills([{"skill": "place_in", "object": "thing", "container": "bin"}])
            is_within = (np.abs(np.subtract(world.pose("thing")[0][:2], bin_m)) < BIN_M[0] / 2).all()
            done = bool(is_within and world.touching("thing") == {"bin"} and world.is_at_rest("thing"))
            counts.update(tried=1, done=int(done), holdable=int(holdable), both=int(done and holdable))
            if not (done and outcome.ok):
                state = f"{'in' if done else 'out'}, {'holdable' if holdable else 'not holdable'}"
                print(f"  {seed} ({state}, {1000 * lying.extents[2]:.0f} mm high): {outcome.message}")
    return counts


def summary(counts: Counter) -> str:
    return f"{counts['done']}/{counts['tried']}, and {counts['both']}/{counts['holdable']} of the holdable"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--robot", default="panda")
    parser.add_argument("--engine", default="pybullet")
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--as-saved", action="store_true")
    parser.add_argument("--only", nargs="*", help="names of files, without their endings")
    given = parser.parse_args()
    listed = given.folder / "masses.yaml"
    masses_kg = yaml.safe_load(listed.read_text()) if listed.is_file() else {}
    total, plans_s = Counter(), []
    for path in sorted(given.folder.iterdir()):
        if path.suffix.lower() in (".obj", ".stl", ".ply", ".glb") and path.stem in (
            given.only or [path.stem]
        ):
            began_s = time.process_time()
            total.update(counts := attempts(path, masses_kg.get(path.stem), given, plans_s))
            print(
                f"{path.stem}: {summary(counts)} ({time.process_time() - began_s:.0f} s of CPU)", flush=True
            )
    print(f"{given.robot}, {given.engine}: {summary(total)}")
    if plans_s:
        print(
            f"A pick is planned and rehearsed in {np.median(plans_s):.2f} s, and at most {max(plans_s):.2f} s"
        )


if __name__ == "__main__":
    main()
