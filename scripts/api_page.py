"""Prints docs/api.md: each package's public names, read from the source without importing it."""

from collections.abc import Iterator
from pathlib import Path

import griffe

ROOT = Path(__file__).resolve().parents[1]
# Public names that no package's facade has.
MODULES = {
    "robolab_ros.config": ["load_settings"],
    "robolab_ros.envs": ["TaskEnv", "register"],
    "robolab_ros.graph.launching": ["launch_description"],
    "robolab_ros.models.instrument": ["instrument"],
}
STARS = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
INTRODUCTION = """\
# Python API

`make reference` generates this page. Import each name from its package, as in
`from robolab_ros.teleop import Station`, and follow its link for the full docstring. Only `client` and
`nodes` need ROS.
"""


def summary(item: griffe.Object) -> str:
    """The first paragraph of the docstring."""
    return " ".join(item.docstring.value.partition("\n\n")[0].split()) if item.docstring else ""


def signature(item: griffe.Object) -> str:
    if not isinstance(item, griffe.Function | griffe.Class):
        return item.name
    words = []
    for each in item.parameters:
        if each.kind == griffe.ParameterKind.keyword_only and not any(word[0] == "*" for word in words):
            words.append("*")
        if stars := STARS.get(each.kind):
            words.append(stars + each.name)
        elif each.name not in ("self", "cls"):
            words.append(each.name if each.required else f"{each.name}={each.default}")
    if isinstance(item, griffe.Class) and not words:
        return item.name
    returned = (
        f" -> {item.returns}" if isinstance(item, griffe.Function) and str(item.returns) != "None" else ""
    )
    return f"{item.name}({', '.join(words)}){returned}"


def entries(module: griffe.Module) -> Iterator[str]:
    for name in MODULES.get(module.path) or map(str, module.exports):
        item = module[name].final_target if module[name].is_alias else module[name]
        assert item.docstring, f"{item.path} is public, so it needs a docstring"
        yield f"- [`{signature(item)}`](../{item.filepath.relative_to(ROOT)}): {summary(item)}\n"
        for method in item.functions.values():
            if not method.name.startswith("_"):
                yield f"  - `{signature(method)}`\n"


def page() -> str:
    top = griffe.load("robolab_ros", search_paths=[ROOT], resolve_aliases=True)
    facades = [each for each in (top, *top.modules.values()) if each.exports]
    modules = sorted(
        [*facades, *(top[path.partition(".")[2]] for path in MODULES)], key=lambda each: each.path
    )
    return INTRODUCTION + "".join(f"\n## `{module.path}`\n\n{''.join(entries(module))}" for module in modules)


if __name__ == "__main__":
    print(page(), end="")
