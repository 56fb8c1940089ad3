"""Say what is installed, what is missing, and the line that fixes it.

Exits with 1 only if no live demo could start.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from importlib.metadata import PackageNotFoundError, version

from robolab_ros import __version__
from robolab_ros.bridge.access import check_port
from robolab_ros.cli.options import add_option
from robolab_ros.errors import MissingDependencyError, RobolabError
from robolab_ros.graph.network import SPARE_DOMAINS, loopback_variables
from robolab_ros.graph.viewing import PORT
from robolab_ros.imports import require, require_ros
from robolab_ros.models.cell import builtin_cell
from robolab_ros.paths import page_dir
from robolab_ros.physics import load_engine
from robolab_ros.physics.cameras import Cameras

_ROS_TRIAL = "import rclpy, sensor_msgs.msg, std_srvs.srv; rclpy.init(); rclpy.create_node('robolab_doctor')"
_ROS_TRIAL_TIMEOUT_S = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_option(parser, PORT)


def run(arguments: argparse.Namespace) -> int:
    print(f"robolab {__version__} on Python {sys.version.split()[0]}")
    essential = [_report("ROS 2", _ros), _report("physics", _physics)]
    _report("pictures", _pictures)
    _report("robots", _robots)
    _report("page", _page)
    _report("port", lambda: _port(arguments.port))
    _report("sound", _sound)
    _report("MusicXML", _sheet_music)
    _report("MIDI ports", _midi_ports)
    _report("camera", _camera)
    _report("hand model", _hand_model)
    _report("microphone", _microphone)
    _report("speech model", _speech_model)
    _report("Claude key", _key)
    return 0 if all(essential) else 1


def _report(name: str, check: Callable[[], str]) -> bool:
    try:
        found, detail = True, check()
    except RobolabError as error:
        found, detail = False, str(error)
    except ImportError as error:
        found, detail = False, f"{error}: run `pip install .` in the checkout"
    print(f"{'ok' if found else 'missing':8}{name:14}{detail}", flush=True)
    return found


def _ros() -> str:
    require_ros()
    # In a process of its own, because a ROS library that does not match can crash the one that loads it.
    environment = {**os.environ, **loopback_variables(), "ROS_DOMAIN_ID": str(SPARE_DOMAINS[-1])}
    command = [sys.executable, "-c", _ROS_TRIAL]
    try:
        trial = subprocess.run(command, env=environment, capture_output=True, timeout=_ROS_TRIAL_TIMEOUT_S)
    except subprocess.TimeoutExpired:
        raise RobolabError(f"a node did not start within {_ROS_TRIAL_TIMEOUT_S} s") from None
    if trial.returncode:
        cause = " ".join(trial.stderr.decode(errors="replace").split())[-200:]
        raise RobolabError(f"a node cannot start ({cause}): use a fresh shell with one ROS in it")
    for distribution in ("ros-rclpy", "ros-jazzy-rclpy"):
        try:
            return f"a node starts, with {distribution} {version(distribution)}"
        except PackageNotFoundError:
            continue
    return f"a node starts, with the {os.environ.get('ROS_DISTRO', 'system')} install"


def _physics() -> str:
    load_engine("pybullet")
    return f"PyBullet {version('pybullet')}"


def _pictures() -> str:
    with closing(Cameras(builtin_cell(1))) as cameras:
        cameras.check()
    return "simulated cameras can draw"


def _robots() -> str:
    require("robots", "trimesh", "collada", "xacro")
    return "for --robot, and for meshes in a world"


def _sheet_music() -> str:
    require("sheet", "lxml")
    return f"lxml {version('lxml')}"


def _midi_ports() -> str:
    from robolab_ros.piano.playing.live.ports import port_names

    return f"in: {', '.join(port_names('in')) or 'none'}; out: {', '.join(port_names('out')) or 'none'}"


def _page() -> str:
    if not (page_dir() / "index.html").is_file():
        raise MissingDependencyError("not built: run `sudo apt install npm`, then install this package again")
    return "built, with the piano samples"


def _port(port: int) -> str:
    check_port(port, share=False)
    return f"{port} is free"


def _sound() -> str:
    from robolab_ros.piano.sound.speaker import Speaker

    try:
        Speaker().close()
    except RobolabError as error:
        raise RobolabError(f"{error}; the page and --wav still give sound") from None
    return "the default output opens"


def _camera() -> str:
    from robolab_ros.hands.pictures import camera_pictures
    from robolab_ros.hands.vision import mediapipe

    mediapipe()
    if (picture := next(camera_pictures(0), None)) is None:
        raise RobolabError(
            'camera 0 gives no picture: press "Use my camera" on the page, name another with --camera N, '
            "or use --camera demo"
        )
    return f"camera 0 gives {picture.shape[1]} × {picture.shape[0]}"


def _hand_model() -> str:
    from robolab_ros.hands.model import cached_hand_model

    if not (path := cached_hand_model()):
        raise RobolabError("fetched on first use: to fetch it now, run `robolab track PHOTO`")
    return str(path)


def _microphone() -> str:
    from robolab_ros.speech.audio import NoMicrophoneError, microphone_sound
    from robolab_ros.speech.libraries import require_speech

    require_speech()
    try:
        next(microphone_sound())
    except NoMicrophoneError as error:
        raise RobolabError(f'{error}; on the page, press "Use my microphone" or type commands') from None
    return "the default input gives sound"


def _speech_model() -> str:
    from robolab_ros.speech.model import cached_speech_model

    if not (path := cached_speech_model()):
        raise RobolabError("fetched on first use: to fetch it now, run `robolab hear RECORDING`")
    return str(path)


def _key() -> str:
    if not os.environ.get("ANTHROPIC_API_KEY", "").strip():
        raise RobolabError("the arm uses its offline planner: for Claude, `export ANTHROPIC_API_KEY=...`")
    return "ANTHROPIC_API_KEY is set (not tried, since a request costs money)"
