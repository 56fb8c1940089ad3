"""What `robolab score` and `robolab play` share."""

import argparse

from robolab_ros.cli.options import add_option
from robolab_ros.graph.demos.piano import SCORE
from robolab_ros.graph.specs import Parameter


def add_music_arguments(parser: argparse.ArgumentParser, options: tuple[Parameter, ...]) -> None:
    parser.add_argument(
        "score",
        nargs="?",
        type=SCORE.parse,
        metavar="FILE",
        help="A MIDI or MusicXML file. Default: the reference phrase.",
    )
    for option in options:
        add_option(parser, option)
