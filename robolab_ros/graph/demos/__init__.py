"""The demo table: each module here holds one Demo, named `DEMO`."""

import pkgutil

from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.graph.demo import Demo
from robolab_ros.imports import load_object


def demo_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def load_demo(name: str) -> Demo:
    """A demo of the table by its name, or one from another package as `module:NAME`."""
    if ":" not in name and name not in demo_names():
        raise InputError(f"there is no demo {name!r}; {suggestion(name, demo_names())}")
    try:
        demo = load_object(name if ":" in name else f"{__name__}.{name}:DEMO")
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot load the demo {name}: {error}") from None
    if not isinstance(demo, Demo):
        raise InputError(f"{name} is not a Demo")
    return demo
