"""Finds the subcommand, imports it alone, and turns a known failure into a message and an exit status.

A subcommand is a module of `commands` with a docstring, `add_arguments(parser)` and
`run(arguments) -> int`. Each row of the demo table is one too.
"""

import argparse
import ast
import atexit
import gc
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from robolab_ros import __version__
from robolab_ros.errors import InputError, RobolabError
from robolab_ros.text import guarded_terminal

_FOLDER = Path(__file__).with_name("commands")


def main(argv: Sequence[str] | None = None) -> int:
    # The matrices are small, and idle BLAS threads spin on the cores that other work needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make a million objects that all stay. Searching them for garbage, as they are made and on the
    # way out, would take a quarter of a short command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    with guarded_terminal():
        return _run(list(sys.argv[1:] if argv is None else argv))


def _run(words: list[str]) -> int:
    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except RobolabError as error:
        print(f"robolab: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain of it again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"robolab: {place}{error.strerror or error}", file=sys.stderr)
        return 1
    return status


def _dispatch(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help", "help"):
        print(_overview())
        return 0 if words else 2
    if words[0] == "--version":
        print(f"robolab {__version__}")
        return 0
    command = load_command(words[0])
    parser = argparse.ArgumentParser(f"robolab {words[0]}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    return int(command.run(parser.parse_args(words[1:])))


def _command_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules([str(_FOLDER)])]


def load_command(name: str) -> Any:
    if name in _command_names():
        return importlib.import_module(f"{__package__}.commands.{name}")
    from robolab_ros.cli.demo import DemoCommand
    from robolab_ros.config import suggestion
    from robolab_ros.graph.demos import demo_names

    if name not in demo_names() and ":" not in name:
        raise InputError(f"there is no command {name!r}; {suggestion(name, demo_names() + _command_names())}")
    return DemoCommand(name)


def _overview() -> str:
    from robolab_ros.graph.demos import demo_names, load_demo

    lines = ["usage: robolab COMMAND [options]", "", "Live demos:"]
    lines += [f"  {name:9} {load_demo(name).description}" for name in demo_names()]
    lines += ["", "Other commands:"]
    for name in _command_names():
        # Reading the docstring from the source spares every command's imports.
        summary = ast.get_docstring(ast.parse((_FOLDER / f"{name}.py").read_bytes())) or ""
        lines.append(f"  {name:9} {summary.partition(chr(10))[0]}")
    return "\n".join([*lines, "", "`robolab COMMAND --help` lists a command's options."])
