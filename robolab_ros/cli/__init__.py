"""The `robolab` command."""

__all__: list[str] = []
