"""The cameras that a user asks for, each as `NAME[=CAMERA][:WIDTHxHEIGHT]`, such as `front=scene:640x480`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import ValidationError

from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.models.cell import Cell
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.text import printable

_WORD = re.compile(r"([^=:]+)(?:=([^=:]+))?(?::(\d{1,5})x(\d{1,5}))?")


@dataclass(frozen=True)
class View:
    """One of the table's cameras, under the name and at the size that a real arm's has."""

    name: str
    camera: str
    size: tuple[int, int] | None = None
    """Width and height."""

    @classmethod
    def parse(cls, word: str) -> "View":
        """Raises InputError."""
        if not (found := _WORD.fullmatch(word)):
            raise InputError(f"a camera is given as NAME, or like front=scene:640x480, not {word[:60]!r}")
        name, camera, width, height = found.groups()
        return cls(name, camera or name, (int(width), int(height)) if width else None)

    def __str__(self) -> str:
        size = f":{self.size[0]}x{self.size[1]}" if self.size else ""
        return self.name + f"={self.camera}" * (self.camera != self.name) + size


def views_of(words: str | Iterable[str]) -> list[View]:
    """From a list, or from an option's text, which may be `none`. Raises InputError."""
    if isinstance(words, str):
        words = [] if words.lower() == "none" else words.replace(",", " ").split()
    views = list(dict.fromkeys(map(View.parse, words)))
    names = [view.name for view in views]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two cameras are called {twice[0]}")
    return views


def with_views(cell: Cell, spec: WorldSpec | None, views: Iterable[View]) -> WorldSpec:
    """`spec`, with a camera for each view. Raises InputError."""
    from robolab_ros.physics.cameras import camera_specs

    known, spec = camera_specs(cell, spec), spec or WorldSpec()
    for view in views:
        if view.camera not in known:
            raise InputError(
                f"there is no camera {view.camera[:60]!r} ({suggestion(view.camera, known)}): add it in a "
                f"world file, or let another stand for it, as in --cameras {printable(view.name[:60])}=scene"
            )
        if view != View(view.name, view.name):
            camera = dict(known[view.camera]) | dict(zip(("width", "height"), view.size or (), strict=False))
            try:
                cameras = WorldSpec.model_validate({"cameras": spec.cameras | {view.name: camera}}).cameras
            except ValidationError as error:
                fault = error.errors()[0]
                raise InputError(
                    f"the camera {str(view)[:80]!r}, {fault['loc'][-1]}: {fault['msg']}"
                ) from None
            spec = spec.model_copy(update={"cameras": cameras})
    return spec
