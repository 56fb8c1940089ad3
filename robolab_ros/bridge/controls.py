"""What the server needs from the graph behind it."""

from collections.abc import Sequence
from typing import Any, Protocol

Parameter = dict[str, Any]
"""As the protocol sends it: `name`, `value` and, for a float, `type`."""


class Controls(Protocol):
    """Each method raises RefusedError, with the reason, for what is not listed or not well formed."""

    def check_publisher(self, topic: str, encoding: str, schema_name: str) -> None: ...

    def publish(self, topic: str, encoding: str, schema_name: str, payload: bytes) -> None: ...

    async def call(self, service: str, encoding: str, payload: bytes) -> bytes: ...

    async def get_parameters(self, names: Sequence[str]) -> list[Parameter]:
        """No names means all of them. Unknown names are left out."""

    def for_visitors(self, parameters: list[Parameter]) -> list[Parameter]: ...

    async def set_parameter(self, name: str, value: object) -> None: ...
