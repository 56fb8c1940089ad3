"""Objects named by text, so that a table can point at heavy code without loading it."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from robolab_ros.errors import InputError, MissingDependencyError


def load_object(reference: str) -> Any:
    """The object that `package.module:name` names."""
    module, _, name = reference.partition(":")
    return getattr(importlib.import_module(module), name)


def load_users_object(reference: str) -> Any:
    """By `FILE.py:NAME` or `MODULE:NAME`. The current folder is searched too. Raises InputError."""
    module, _, name = reference.rpartition(":")
    folder, file = Path.cwd(), None
    if module.endswith(".py"):
        if not (file := Path(module).expanduser().resolve()).is_file():
            raise InputError(f"cannot load {reference}: there is no such file")
        folder, module = file.parent, file.stem
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        if file and not _is_importable_from(module, file):
            # Its name is another module's, as `random.py` is, or no name at all.
            spec = importlib.util.spec_from_file_location(f"_users_{module}", file)
            assert spec and spec.loader
            sys.modules[spec.name] = loaded = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(loaded)
            return getattr(loaded, name)
        return load_object(f"{module}:{name}")
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {reference}: {type(error).__name__}: {error}") from error


def require(extra: str, *modules: str) -> None:
    """Raise MissingDependencyError, with the line that installs the extra, unless its modules are there."""
    if missing := [module for module in modules if not importlib.util.find_spec(module)]:
        raise MissingDependencyError(
            f'this needs {", ".join(missing)}: run `pip install ".[{extra}]"` in the checkout'
        )


def require_ros() -> None:
    if importlib.util.find_spec("rclpy") is None:
        raise MissingDependencyError(
            "live nodes need ROS 2: source a ROS 2 install, or run `pip install '.[ros]'` in the checkout"
        )


def _is_importable_from(module: str, file: Path) -> bool:
    importlib.invalidate_caches()
    spec = importlib.util.find_spec(module) if module.isidentifier() else None
    return bool(spec and spec.origin and Path(spec.origin).resolve() == file)
