"""The physics engines, behind one protocol. Nothing outside this package calls PyBullet or MuJoCo."""

from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.imports import load_object
from robolab_ros.physics.engine.protocol import Engine

_CLASSES = {"pybullet": "bullet:BulletEngine", "mujoco": "mujoco_engine:MujocoEngine"}
ENGINES = tuple(_CLASSES)
"""The names that `engine=` and `--engine` take."""


def load_engine(name: str) -> type[Engine]:
    """The class of that name. Raises InputError."""
    check_engine(name)
    kind: type[Engine] = load_object(f"{__name__}.{_CLASSES[name]}")
    return kind


def check_engine(name: str) -> None:
    """Raises what `load_engine` would, without importing the engine."""
    if name not in ENGINES:
        raise InputError(f"there is no engine {str(name)[:60]!r}; {suggestion(str(name)[:60], ENGINES)}")
