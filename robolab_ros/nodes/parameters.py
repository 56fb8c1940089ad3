"""A node's parameters: declared from their specs, and checked on every change."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter as RosParameter

from robolab_ros.errors import InputError, RobolabError
from robolab_ros.graph.processes import from_parameter
from robolab_ros.graph.specs import Parameter, Value
from robolab_ros.text import printable


class Parameters:
    """`parameters[SPEC]` is the current value, and `parameters[SPEC] = value` changes it."""

    def __init__(self, node: Node, specs: Iterable[Parameter]) -> None:
        self._node = node
        self._specs = {spec.name: spec for spec in specs}
        self._values: dict[str, Value] = {}
        self._watchers: dict[str, list[Callable[[Any], object]]] = {name: [] for name in self._specs}
        self._starting, self._fault = True, ""
        node.add_on_set_parameters_callback(self._on_set)
        for spec in self._specs.values():
            try:
                node.declare_parameter(spec.name, spec.default, _descriptor(spec))
            except ParameterException as error:
                raise InputError(self._fault or str(error)) from None
        self._starting = False

    def __getitem__(self, spec: Parameter) -> Any:
        return self._values[spec.name]

    def __setitem__(self, spec: Parameter, value: Value) -> None:
        (result,) = self._node.set_parameters([RosParameter(spec.name, value=spec.check(value))])
        if not result.successful:
            raise InputError(result.reason)

    def watch(self, spec: Parameter, callback: Callable[[Any], object]) -> None:
        """Call back with each new value, already in place. Raising RobolabError refuses and undoes it."""
        self._watchers[spec.name].append(callback)

    def _on_set(self, changes: list[RosParameter]) -> SetParametersResult:
        before = dict(self._values)
        try:
            ours = [change for change in changes if change.name in self._specs]
            read = _first_value if self._starting else Parameter.check
            values = {change.name: read(self._specs[change.name], change.value) for change in ours}
            self._values.update(values)
            for name, value in values.items():
                for callback in self._watchers[name]:
                    callback(value)
        except RobolabError as error:
            self._values, self._fault = before, str(error)
            return SetParametersResult(successful=False, reason=printable(str(error)))
        return SetParametersResult(successful=True)


def _first_value(spec: Parameter, value: object) -> Value:
    """YAML guesses a type: `camera: 1` is a number to it, and `port: "8765"` is text."""
    if isinstance(value, str):
        return spec.parse(from_parameter(value))
    if isinstance(spec.default, str):
        items = list(value) if isinstance(value, list | array) else [value]
        # A path is not taken from a number, because 007 has by now become 7.
        if spec.is_path or not all(type(item) in (int, str) for item in items):
            raise InputError(f"{spec.name} must be text, not {value!r}: put it in quotes")
        return spec.check(",".join(map(str, items)))
    return spec.check(value)


def _descriptor(spec: Parameter) -> ParameterDescriptor:
    # JSON and the command line do not tell 1 from 1.0, so the spec checks the type, not rclpy.
    descriptor = ParameterDescriptor(
        description=spec.description,
        additional_constraints=spec.constraint,
        read_only=spec.read_only,
        dynamic_typing=True,
    )
    if spec.range and isinstance(spec.default, float):
        low, high = map(float, spec.range)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif spec.range:
        low, high = map(int, spec.range)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    return descriptor
