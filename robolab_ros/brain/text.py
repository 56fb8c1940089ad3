"""Points and lists as the brain's messages write them."""

from collections.abc import Iterable


def point_text(point_m: Iterable[float], digits: int = 2) -> str:
    return f"({', '.join(f'{round(value, digits) + 0.0:.{digits}f}' for value in point_m)})"


def listed(names: Iterable[str], joiner: str = "and") -> str:
    *others, last = names
    return f"{', '.join(others)} {joiner} {last}" if others else last
