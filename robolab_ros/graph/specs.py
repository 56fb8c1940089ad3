"""Descriptions of topics, services, parameters and nodes. None of them needs ROS."""

import math
from dataclasses import dataclass, replace
from typing import Any, Generic

from typing_extensions import TypeVar

from robolab_ros.config import parse_boolean
from robolab_ros.errors import InputError
from robolab_ros.graph.documents import Document
from robolab_ros.paths import user_path
from robolab_ros.records import Record

Value = bool | int | float | str

_R = TypeVar("_R", bound=Record, default=Any, covariant=True)

STRING = "std_msgs/msg/String"
TRIGGER = "std_srvs/srv/Trigger"
SET_BOOL = "std_srvs/srv/SetBool"


@dataclass(frozen=True)
class Qos:
    depth: int
    latched: bool = False
    reliable: bool = True
    """Whether our subscribers ask for every message. Our publishers always offer it."""
    droppable: bool = False
    """Whether a newer message makes an older one worthless, so that a slow viewer may skip it."""


STATE = Qos(depth=10, droppable=True)
"""A stream of measurements."""
NEWEST = Qos(depth=1, reliable=False, droppable=True)
"""A stream of which only the last message counts, such as camera frames."""
EVENTS = Qos(depth=1000)
"""Commands and events, none of which may be lost."""
LATCHED = Qos(depth=1, latched=True, droppable=True)
"""A current value, which a late joiner also gets."""


@dataclass(frozen=True)
class Topic(Generic[_R]):
    """A topic's name, type and quality of service."""

    name: str
    type: str
    """Such as `sensor_msgs/msg/JointState`."""
    description: str
    qos: Qos = STATE
    document: Document[_R] | None = None
    """What the String holds, if it is JSON."""
    personal: bool = False
    """It may lack something that the user has not shared, which only `private` has."""
    quotes_speech: bool = False
    """The `text` of its documents repeats what was said, whether that was a command or not."""

    @property
    def private(self) -> "Topic[_R]":
        """The hidden twin of a personal topic, which the bridge shows in its place to those in control."""
        return replace(self, name=f"_private/{self.name}", personal=False)


def is_hidden(name: str) -> bool:
    """ROS's rule. Such a topic reaches no bag and no visitor, and ROS's own tools pass over it too."""
    return "/_" in f"/{name}"


def document_topic(
    name: str, document: Document[_R], description: str, qos: Qos = LATCHED, personal: bool = False
) -> Topic[_R]:
    """A topic of JSON documents, each in a `std_msgs/String`."""
    return Topic(name, STRING, description, qos, document, personal)


@dataclass(frozen=True)
class Service:
    """A service of a std_srvs type."""

    name: str
    description: str
    type: str = TRIGGER


@dataclass(frozen=True)
class Parameter:
    """A node's parameter, of the type of its default. Listed in `Demo.options`, it is also an option."""

    name: str
    default: Value
    description: str
    range: tuple[float, float] | None = None
    choices: tuple[Value, ...] = ()
    read_only: bool = False
    """Set when the node starts, and never after."""
    is_path: bool = False
    """A file or folder. Such a parameter is never writable through the bridge."""
    repeatable: bool = False
    """Holds NAME=VALUE pairs with spaces between, and each use of its option adds one."""

    def check(self, value: object) -> Value:
        """The value in this parameter's type (1 serves for 1.0, and 1.0 for 1), or InputError."""
        kind = type(self.default)
        if kind is float and type(value) is int:
            value = float(value)
        elif kind is int and type(value) is float and value.is_integer() and abs(value) < 2**63:
            value = int(value)
        if type(value) is not kind or not isinstance(value, Value):
            raise self._wrong(_KINDS[kind], value)
        if isinstance(value, float) and not math.isfinite(value):
            raise self._wrong("a finite number", value)
        if self.range and not self.range[0] <= float(value) <= self.range[1]:
            raise self._wrong(self.constraint, value)
        if self.choices and value != self.default and value not in self.choices:
            raise self._wrong(self.constraint, value)
        return value

    def parse(self, text: str) -> Value:
        """The value that a command line or a launch argument gives as text, or InputError."""
        if isinstance(self.default, str):
            return self.check(str(user_path(text)) if self.is_path and text else text)
        try:
            return self.check(parse_boolean(text) if isinstance(self.default, bool) else float(text))
        except ValueError:
            raise self._wrong(_KINDS[type(self.default)], text) from None

    @property
    def constraint(self) -> str:
        if self.choices:
            return f"one of {', '.join(map(str, self.choices))}"
        return f"from {self.range[0]:g} to {self.range[1]:g}" if self.range else ""

    def _wrong(self, wanted: str, value: object) -> InputError:
        return InputError(f"{self.name} must be {wanted}, not {repr(value)[:60]}")


_KINDS: dict[type, str] = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class NodeSpec:
    """One process of a demo."""

    name: str
    implementation: str
    """`module:Class`: a LabNode whose constructor takes the Demo."""
    description: str
    parameters: tuple[Parameter, ...] = ()
    when: str = ""
    """The option that brings this node in when it is set; with none, the node always runs."""


@dataclass(frozen=True)
class Plugin:
    """A demo's part of a shared node."""

    implementation: str
    """`module:Class`, whose constructor takes the node."""
    parameters: tuple[Parameter, ...] = ()
