"""Report on a recording: its demo's figures, an audit, topic rates, gaps and latency."""

import argparse
import csv
import json
import re
from contextlib import closing
from pathlib import Path

from robolab_ros.bags.analysis import analyze, describe
from robolab_ros.bags.reader import Bag
from robolab_ros.bags.report import BagAnalysis, TopicTraffic
from robolab_ros.errors import InputError
from robolab_ros.graph.demos import load_demo
from robolab_ros.outputs import replacing
from robolab_ros.paths import user_path
from robolab_ros.piano.report.outputs import Outputs

_COLUMNS = ("name", "type", "messages", "bytes", "rate_hz", "longest_interval_ms", "gaps")
_RANKS = ("p50", "p95", "max")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=user_path, help="A rosbag2 folder, or one .mcap or .db3 file.")
    parser.add_argument("--demo", help="The demo that was recorded: MODULE:NAME for another package's.")
    parser.add_argument("--json", action="store_true", help="Print the report as JSON.")
    for flag, text in (
        ("--report", "Write the report to this JSON file."),
        ("--csv", "Write the piano's notes (for another demo, its topics) to this CSV file."),
        ("--plot", "Draw a piano roll and the onset errors in this .png, .svg or .pdf file."),
    ):
        parser.add_argument(flag, type=user_path, metavar="PATH", help=text)


def run(arguments: argparse.Namespace) -> int:
    outputs = Outputs(arguments.report, arguments.csv, arguments.plot)
    outputs.check(inputs=[arguments.bag])
    demo = load_demo(arguments.demo) if arguments.demo else None
    with closing(Bag(arguments.bag)) as bag:
        report = analyze(bag, demo)
    if "per_note" in report:
        outputs.write(report, [])
    elif arguments.plot:
        raise InputError(f"--plot draws a piano roll, and {bag.path} has no piano/midi or piano/plan")
    else:
        outputs.write_report(report)
        if arguments.csv:
            _write_topics(BagAnalysis.model_validate(report).topics, arguments.csv)
    print(json.dumps(report) if arguments.json else describe(report))
    return 0


def _write_topics(rows: list[TopicTraffic], path: Path) -> None:
    with replacing(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow([*_COLUMNS, *(f"latency_{rank}_ms" for rank in _RANKS)])
        for row in rows:
            # Names come from anybody's file: without these marks, none can start a spreadsheet formula.
            names = [re.sub(r"[^\w/.]", "_", name) for name in (row.name, row.type)]
            ranks = [getattr(row.latency_ms, rank, None) for rank in _RANKS]
            table.writerow([*names, *(getattr(row, key) for key in _COLUMNS[2:]), *ranks])
