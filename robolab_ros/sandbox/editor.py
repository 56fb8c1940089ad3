"""What pointing, pressing and commands do to the sandbox, whichever device they come from."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from robolab_ros.arrays import Floats
from robolab_ros.errors import RefusedError
from robolab_ros.models.sandbox import (
    FULL,
    LARGEST_M,
    MAX_OBJECTS,
    OBJECT_SIZE_M,
    SMALLEST_M,
    USUAL_COLORS,
    Edit,
)
from robolab_ros.models.scene import SceneObject, ShapeName
from robolab_ros.sandbox.camera import OrbitCamera, Screen
from robolab_ros.sandbox.commands import MAX_CHARACTERS, parse_command
from robolab_ros.sandbox.grab import Grab
from robolab_ros.sandbox.settings import SandboxSettings
from robolab_ros.sandbox.targets import TILE_PADDING, Tile, floor_at, object_at, tile_at

Device = Literal["hand", "mouse"]
Mode = Literal["idle", "grab", "orbit", "spawn"]

MAX_UNDOS = 20

_DROP_M = 1.0
_FARTHEST_M = 1000.0


@dataclass(frozen=True)
class CommandReply:
    number: int
    """Counts the commands, so that a repeat can be told from the one before."""
    text: str
    ok: bool
    message: str


@dataclass(frozen=True)
class _Awaited:
    answer: CommandReply
    appears: frozenset[str] = frozenset()
    vanishes: frozenset[str] = frozenset()
    edits: tuple[Edit, ...] = ()


class Editor:
    """Sends edits to the physics, and learns what came of them only from `observe`."""

    def __init__(self, settings: SandboxSettings, send: Callable[[Edit], object]) -> None:
        self.settings = settings
        self.camera = OrbitCamera.initial(settings.camera)
        self.objects: Sequence[SceneObject] = ()
        self.selected: str | None = None
        self.hovered: str | None = None
        self.tile: Tile | None = None
        self.screen: Screen | None = None
        """Where the pointer is on the screen; None hides it."""
        self.pointer_m: Floats = np.zeros(3)
        """The last place pointed at, where new objects appear."""
        self.mode: Mode = "idle"
        self.device: Device | None = None
        """What is pressing. The other device is ignored until it lets go."""
        self.grab: Grab | None = None
        self._send = send
        self._awaited: list[_Awaited] = []
        self._answers: list[CommandReply] = []
        self._history: deque[tuple[str, list[Edit]]] = deque(maxlen=MAX_UNDOS)
        """Each command that made or removed something, and the edits that take it back."""
        self._commands = self._created = 0

    def observe(self, objects: Sequence[SceneObject]) -> None:
        self.objects, names = objects, {item.name for item in objects}
        while self._awaited and self._awaited[0].appears <= names and not self._awaited[0].vanishes & names:
            self._answers.append(self._awaited.pop(0).answer)
        expected = self._expected()
        if self.selected not in expected:
            self.selected = None
        if self.grab and self.grab.name not in expected:
            self.grab, self.mode = None, "idle"

    @property
    def waiting(self) -> bool:
        return bool(self._awaited)

    @property
    def undoable(self) -> str | None:
        """The command that "undo" would take back."""
        return self._history[-1][0] if self._history else None

    def start_afresh(self) -> None:
        """The empty floor and first view that a hand recording expects. "undo" brings the objects back."""
        self.release()
        self._reset_view()
        self.pointer_m = np.zeros(3)
        if self._expected():
            self._clear("clear all")

    def give_up(self, reason: str, unsent: Iterable[str] = ()) -> None:
        """Answer every command that the scene has not yet borne out, and those never given to `command`."""
        self._answers += [replace(each.answer, ok=False, message=reason) for each in self._awaited]
        self._answers += [self._answer(text, False, reason) for text in unsent]
        self._awaited.clear()

    def take_answers(self) -> list[CommandReply]:
        answers, self._answers = self._answers, []
        return answers

    def command(self, text: str) -> None:
        """Its answer comes from `take_answers`: at once if refused, or else when the scene shows it done."""
        try:
            command = parse_command(text)
            if command.shape:
                self._create(text, command.shape, command.color or USUAL_COLORS[command.shape])
            elif command.verb == "delete":
                self._delete(text)
            elif command.verb == "undo":
                self._undo(text)
            elif command.verb == "reset view":
                self._reset_view()
                self._answers.append(self._answer(text, True, "reset the view"))
            else:
                self._clear(text)
        except RefusedError as error:
            self._answers.append(self._answer(text, False, str(error)))

    def aim(self, device: Device, screen: Screen | None) -> None:
        if self.device is not None:
            return
        self.screen, self.hovered = screen, None
        self.tile = screen and tile_at(screen, self.camera.aspect, TILE_PADDING if device == "hand" else 0)
        if screen is None or self.tile:
            return
        near = self._pick(device, screen)
        self.hovered = near.name if near else None
        if under := object_at(screen, self.camera, self.objects, 0):
            self.pointer_m = np.add(under.position_m, (0, 0, under.size_m[2] / 2))
        else:
            self.pointer_m = floor_at(screen, self.camera, self.settings.boundary_m)

    def press(self, device: Device, screen: Screen) -> None:
        if self.device is not None:
            return
        self.aim(device, screen)
        self.device = device
        if self.tile:
            self.mode = "spawn"
            # On its way to the bar the pointer has run off to the far wall, so use the ground below the tile.
            below = 0.5 + 1.2 * (self.tile.centre[0] - 0.5), 0.5
            self.pointer_m = floor_at(below, self.camera, self.settings.boundary_m)
            self.command(f"create {self.tile.color} {self.tile.shape}")
        elif item := self._pick(device, screen):
            self.mode, self.selected = "grab", item.name
            self.grab = Grab(item, screen, self.camera, self.settings)
        else:
            self.mode = "orbit"

    def drag(
        self, time_s: float, screen: Screen, push: float = 1, twist_rad: float = 0, grow: float = 1
    ) -> None:
        """For the device that pressed. `push` moves a held object away, or else zooms in."""
        before, self.screen = self.screen or screen, screen
        if self.grab:
            self._send(self.grab.move(time_s, screen, push, twist_rad, grow))
            self.pointer_m = self.grab.position_m
        elif self.mode == "orbit":
            self.camera = self.camera.orbited(screen[0] - before[0], screen[1] - before[1]).zoomed(push)

    def release(self, opened_s: float | None = None) -> None:
        """Throw with the motion just before `opened_s`, or with None, drop."""
        grab, self.grab, self.mode, self.device = self.grab, None, "idle", None
        if grab:
            self._send(grab.release(opened_s))

    def _reset_view(self) -> None:
        self.camera = replace(OrbitCamera.initial(self.settings.camera), aspect=self.camera.aspect)

    def _pick(self, device: Device, screen: Screen) -> SceneObject | None:
        # A mouse is exact, and needs the space between objects to orbit in.
        radius = self.settings.grab.screen_radius if device == "hand" else 0
        return object_at(screen, self.camera, self.objects, radius)

    def _expected(self) -> frozenset[str]:
        names = frozenset(item.name for item in self.objects)
        for awaited in self._awaited:
            names = names - awaited.vanishes | awaited.appears
        return names

    def _answer(self, text: str, ok: bool, message: str) -> CommandReply:
        self._commands += 1
        return CommandReply(self._commands, text[:MAX_CHARACTERS], ok, message)

    def _edit(
        self, edits: Sequence[Edit], text: str, message: str, vanishes: frozenset[str] = frozenset()
    ) -> None:
        for edit in edits:
            self._send(edit)
        made = tuple(edit for edit in edits if edit.verb in ("create", "restore"))
        appears = frozenset(edit.name for edit in made)
        # An object that comes and goes, or goes and comes, between two scenes looks the same in both.
        self._awaited = [
            replace(each, appears=each.appears - vanishes, vanishes=each.vanishes - appears)
            for each in self._awaited
        ]
        self._awaited.append(_Awaited(self._answer(text, True, message), appears, vanishes, made))
        self.observe(self.objects)

    def _create(self, text: str, shape: ShapeName, color: str) -> None:
        names = self._expected()
        if len(names) >= MAX_OBJECTS:
            raise RefusedError(FULL)
        # After a restart the scene holds numbers that this process never gave out.
        names |= {edit.name for _, edits in self._history for edit in edits}
        taken = (int(match[0]) for name in names if (match := re.search(r"\d{1,9}$", name)))
        self._created = max([self._created, *taken]) + 1
        if not self.camera.shows(self.pointer_m):
            self.pointer_m = np.zeros(3)
        name, (x, y, z) = f"{shape}_{self._created}", self.pointer_m.tolist()
        edit = Edit("create", name, (x, y, z + OBJECT_SIZE_M / 2 + _DROP_M), shape=shape, color=color)
        self._edit([edit], text, f"created {name} ({color})")
        self._history.append((f"create {name}", [Edit("delete", name)]))
        self.selected = name

    def _delete(self, text: str) -> None:
        if self.selected is None:
            raise RefusedError("nothing is selected: grab, click or point at an object first")
        name = self.selected
        self._remember(f"delete {name}", frozenset([name]))
        self._edit([Edit("delete", name)], text, f"removed {name}", frozenset([name]))

    def _clear(self, text: str) -> None:
        names = self._expected()
        self._remember("clear all", names)
        self._edit([Edit("clear")], text, f"removed {_counted(len(names))}", names)

    def _remember(self, command: str, names: frozenset[str]) -> None:
        known = {edit.name: edit for awaited in self._awaited for edit in awaited.edits}
        known |= {item.name: _restoring(item) for item in self.objects}
        # From the floor up, so that any whose place has been taken land in their old order.
        if edits := sorted((known[name] for name in names), key=lambda edit: (edit.position_m[2], edit.name)):
            self._history.append((command, edits))

    def _undo(self, text: str) -> None:
        if not self._history:
            raise RefusedError('nothing to undo: "undo" takes back making, deleting or clearing')
        names, edits = self._expected(), self._history[-1][1]
        if edits[0].verb == "delete":
            self._history.pop()
            self._edit(edits, text, f"removed {edits[0].name}", frozenset([edits[0].name]))
            return
        edits = [edit for edit in edits if edit.name not in names]
        if len(names) + len(edits) > MAX_OBJECTS:
            raise RefusedError(f"there is no room for {_counted(len(edits))}: {FULL}")
        self._history.pop()
        self._edit(edits, text, f"brought back {edits[0].name if len(edits) == 1 else _counted(len(edits))}")
        if len(edits) == 1:
            self.selected = edits[0].name


def _restoring(item: SceneObject) -> Edit:
    # Sizes go in steps, which can pass a limit; and an object that has left the world must not block a clear.
    x, y, z = np.clip(item.position_m, -_FARTHEST_M, _FARTHEST_M).tolist()
    place = (x, y, z), item.orientation, min(max(item.size_m[0], SMALLEST_M), LARGEST_M)
    return Edit("restore", item.name, *place, shape=item.shape, color=item.color)


def _counted(count: int) -> str:
    return f"{count} object{'s' * (count != 1)}"
