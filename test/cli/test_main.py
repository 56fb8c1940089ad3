"""The command line itself, and `robolab doctor`."""

import socket

import pytest

from harness.live import free_port
from robolab_ros.cli.main import main
from robolab_ros.graph.demos import demo_names

COMMANDS = [*demo_names(), "analyze", "do", "doctor", "hear", "node", "play", "replay", "score", "track"]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_and_has_help(command, capsys):
    assert main(["--help"]) == 0
    assert f"\n  {command} " in capsys.readouterr().out
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: robolab {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["pinao"], "there is no command 'pinao'; did you mean 'piano'?"),
        (["piano", "--without", "brige"], "no node 'brige'; did you mean 'bridge'?"),
        (["piano", "--domain", "-3"], "must be a whole number from 0 to 232"),
        (["piano", "--only", "bridge", "--duration", "1"], "diagnostics keeps the duration"),
        (["no.such.module:DEMO"], "cannot load the demo"),
    ],
)
def test_bad_usage_exits_with_2_and_the_cause(words, message, capsys):
    assert main(words) == 2
    assert message in capsys.readouterr().err


def test_an_option_out_of_range_is_bad_usage(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["piano", "--port", "70000"])
    assert "port must be from 1 to 65535" in capsys.readouterr().err


def findings(done):
    return {line[8:22].strip(): (line[:8].strip(), line[22:]) for line in done.stdout.splitlines()[1:]}


def test_doctor_names_what_is_missing_and_the_fix(robolab, tmp_path):
    broken = {
        "ROBOLAB_CACHE_DIR": str(tmp_path),
        "ROBOLAB_WEB_DIR": str(tmp_path),
        "RMW_IMPLEMENTATION": "none",
    }
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = robolab("doctor", "--port", busy.getsockname()[1], env=broken)
    fixes = {
        "ROS 2": "a node cannot start",
        "page": "install npm",
        "port": "--port N",
        "hand model": "robolab track",
        "speech model": "robolab hear",
        "Claude key": "ANTHROPIC_API_KEY",
    }
    for name, fix in fixes.items():
        verdict, detail = findings(done)[name]
        assert verdict == "missing" and fix in detail
    assert done.returncode == 1


def test_doctor_finds_what_is_there_and_keeps_the_key_secret(robolab):
    done = robolab("doctor", "--port", free_port(), env={"ANTHROPIC_API_KEY": "made-up-key"})
    assert [findings(done)[name][0] for name in ("ROS 2", "physics", "port", "Claude key")] == ["ok"] * 4
    assert {"sound", "camera", "microphone"} <= findings(done).keys()
    assert "made-up-key" not in done.stdout + done.stderr
    assert done.returncode == 0
