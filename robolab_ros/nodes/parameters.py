"""A node's parameters: declared from their specs, and checked on every change."""

from collections.abc import Callable, Iterable
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter as RosParameter

from robolab_ros.errors import InputError, RobolabError
from robolab_ros.graph.specs import Parameter, Value


class Parameters:
    """`parameters[SPEC]` is the current value, and `parameters[SPEC] = value` changes it."""

    def __init__(self, node: Node, specs: Iterable[Parameter]) -> None:
        self._node = node
        self._specs = {spec.name: spec for spec in specs}
        self._values: dict[str, Value] = {}
        self._watchers: dict[str, list[Callable[[Any], object]]] = {name: [] for name in self._specs}
        node.add_on_set_parameters_callback(self._on_set)
        for spec in self._specs.values():
            try:
                node.declare_parameter(spec.name, spec.default, _descriptor(spec))
            except ParameterException as error:
                raise InputError(str(error)) from None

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
            values = {change.name: self._specs[change.name].check(change.value) for change in ours}
            self._values.update(values)
            for name, value in values.items():
                for callback in self._watchers[name]:
                    callback(value)
        except RobolabError as error:
            self._values = before
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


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
