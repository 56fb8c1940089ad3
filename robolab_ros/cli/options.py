"""A node's parameter as a command's option."""

import argparse
from collections.abc import Callable

from robolab_ros.errors import InputError
from robolab_ros.graph.specs import Parameter, Value


def add_option(parser: argparse.ArgumentParser, option: Parameter) -> None:
    flag, text = f"--{option.name.replace('_', '-')}", option.description.replace("%", "%%")
    if isinstance(option.default, bool):
        action = argparse.BooleanOptionalAction if option.default else "store_true"
        parser.add_argument(flag, action=action, default=option.default, help=text)
        return
    if option.repeatable:
        parser.add_argument(flag, action=_AddPair, default=option.default, metavar="NAME=VALUE", help=text)
        return
    kind = "PATH" if option.is_path else "TEXT" if isinstance(option.default, str) else "N"
    parser.add_argument(
        flag,
        type=_parser(option),
        default=option.default,
        metavar="|".join(map(str, option.choices)) or kind,
        help=f"{text} Default: %(default)s." if option.default else text,
    )


class _AddPair(argparse.Action):
    def __call__(self, parser: object, given: argparse.Namespace, pair: object, flag: object = None) -> None:
        if "=" not in str(pair):
            raise argparse.ArgumentError(self, f"takes NAME=VALUE, not {pair!r}")
        setattr(given, self.dest, f"{getattr(given, self.dest)} {pair}".strip())


def _parser(option: Parameter) -> Callable[[str], Value]:
    def parse(text: str) -> Value:
        try:
            return option.parse(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse
