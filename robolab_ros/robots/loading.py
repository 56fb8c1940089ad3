"""`load_robot`: from a name or a file to a cell, by way of the user's cache."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

import numpy as np
from pydantic import TypeAdapter, ValidationError

from robolab_ros.config import load_settings, suggestion
from robolab_ros.errors import InputError
from robolab_ros.imports import require
from robolab_ros.models import cell as cells
from robolab_ros.models import dual_arms
from robolab_ros.models.cell import Cell, builtin_cell
from robolab_ros.models.dual_arms import Side
from robolab_ros.models.mesh_store import write_whole
from robolab_ros.paths import cache_dir, config_dir, user_path
from robolab_ros.robots.builtin_arm import BuiltinArm
from robolab_ros.robots.files import PackageFinder, read_robot
from robolab_ros.robots.kinematics import descend
from robolab_ros.robots.model import ArmModel
from robolab_ros.robots.settings import RobotSettings
from robolab_ros.robots.urdf_arm import UrdfArm


def named_robots() -> dict[str, Path]:
    return {path.stem: path for path in sorted((config_dir() / "robots").glob("*.yaml"))}


def load_robot(
    robot: str | os.PathLike[str] = "",
    arms: int | None = None,
    package_paths: Sequence[str | os.PathLike[str]] = (),
    xacro_args: Mapping[str, str] | None = None,
) -> Cell:
    """A table with `robot` on it: `so101`, `panda`, `ur5`, a URDF, xacro or YAML file, or "" for our own.

    There are two of the lab's own arms unless `arms` says otherwise, and one of any other. `package_paths`
    are folders in which to look for packages and meshes, and `xacro_args` set a xacro file's arguments.
    Raises InputError and MissingDependencyError.
    """
    if arms not in (None, 1, 2):
        raise InputError(f"a table has 1 or 2 arms, not {arms}")
    given = {key: str(value) for key, value in (xacro_args or {}).items()}
    if not (name := os.fspath(robot)):
        if given:
            raise InputError("xacro arguments need a robot's xacro file: give --robot")
        return builtin_cell(arms or 2)
    named = named_robots()
    path = named.get(name.lower()) or user_path(name)
    if not os.path.lexists(path) and not path.suffix and len(path.parts) == 1:
        raise InputError(f"there is no robot or file {name!r}; {suggestion(name, named)}")
    require("robots", "trimesh", "collada", "xacro")
    folders = [user_path(os.fspath(folder)) for folder in package_paths]
    settings, source = RobotSettings(urdf=""), path
    if path.suffix.lower() in (".yaml", ".yml"):
        settings = load_settings(RobotSettings, path)
        folders += settings.package_paths
    if absent := [folder for folder in folders if not folder.is_dir()]:
        raise InputError(f"the package path {absent[0]} is not a folder")
    if settings.urdf:
        source = PackageFinder(path.parent, folders).file(settings.urdf, "URDF")
    element = read_robot(source, PackageFinder(source.parent, folders), settings.xacro_args | given)
    try:
        return _cached(element, settings, arms or 1)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def arm_models(cell: Cell) -> dict[Side, ArmModel]:
    """A model of each arm of the cell."""
    return {side: BuiltinArm(side, cell) if cell.is_builtin else UrdfArm(cell, side) for side in cell.arms}


def warm_up() -> None:
    """Call each compiled loop."""
    model = BuiltinArm("right")
    home = np.array(model.arm.home)
    position_m, rotation, _ = model.jacobian(home)
    descend(model.chain, home[None], tuple(position_m), rotation.copy(), 0.1, np.array([home, home]), 1)
    model.obstacle(home[None], None, 0.0)
    model.is_clear(home[None], None, 0.0)
    model.distances(home, None, 0.0)
    model.gravity(home)


def _cached(robot: Element, settings: RobotSettings, arms: int) -> Cell:
    """Working a robot out takes seconds, and every node of a demo needs it."""
    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(cells.__file__), Path(dual_arms.__file__)]
    meshes = [Path(mesh.attrib["filename"]).stat() for mesh in robot.iterfind("link/*/geometry/mesh")]
    given = (tostring(robot), settings, arms, [(mesh.st_size, mesh.st_mtime_ns) for mesh in meshes])
    key = hashlib.sha256(b"".join([ascii(given).encode(), *(path.read_bytes() for path in sources)]))
    path, adapter = cache_dir() / "robots" / f"{key.hexdigest()[:24]}.json", TypeAdapter(Cell)
    with suppress(OSError, ValidationError):
        return adapter.validate_json(path.read_bytes())
    from robolab_ros.robots.assembly import assemble

    stored = adapter.dump_json(assemble(robot, settings, arms))
    with suppress(InputError):
        write_whole(path, stored)
    return adapter.validate_json(stored)
