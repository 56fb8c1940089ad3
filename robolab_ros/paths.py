"""Where the package's own files are, and where the user's go."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel and a colcon install carry their files inside the package; a checkout has them beside it.
_INSTALLED = (_PACKAGE / "share").is_dir()
_ROOT = _PACKAGE / "share" if _INSTALLED else _PACKAGE.parent


def config_dir() -> Path:
    return _ROOT / "config"


def urdf_dir() -> Path:
    return _ROOT / "urdf"


def fixtures_dir() -> Path:
    return _ROOT / "fixtures"


def launch_dir() -> Path:
    return _ROOT / "launch"


def own_dirs() -> tuple[Path, ...]:
    return _PACKAGE, config_dir(), urdf_dir(), fixtures_dir(), launch_dir()


def page_dir() -> Path:
    """The built page. It is absent where the package was built without npm."""
    return Path(os.environ.get("ROBOLAB_WEB_DIR") or _PACKAGE / "web_dist")


def user_path(text: str) -> Path:
    """A path as a person wrote it. A `~` that names nobody's home is part of the file's name."""
    try:
        return Path(text).expanduser()
    except (RuntimeError, ValueError):
        return Path(text)


def data_dir() -> Path:
    """What the user would miss if it were lost. The folder may not exist yet."""
    return Path(os.environ.get("ROBOLAB_DATA_DIR") or platformdirs.user_data_dir("robolab_ros"))


def cache_dir() -> Path:
    """What can be fetched or computed again. The folder may not exist yet."""
    return Path(os.environ.get("ROBOLAB_CACHE_DIR") or platformdirs.user_cache_dir("robolab_ros"))
