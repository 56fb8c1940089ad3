"""For the tests that cover every demo: how to start each without devices, and how to see that it works."""

import numpy as np
from std_msgs.msg import String

from robolab_ros.graph import common, inputs, piano_topics
from robolab_ros.graph.demos import load_demo
from robolab_ros.graph.demos.sandbox import ANSWERS
from robolab_ros.graph.messages import trajectory_message
from robolab_ros.motion.trajectory import Trajectory

_NO_DEVICES = {"camera": "none", "microphone": "none", "mute": "true", "voice": "true"}
SWIVELS = {"arm": "base", "teleop": "left_base_yaw"}
"""A joint that can turn a little either way without touching anything."""


def no_devices(name):
    """The options, as text, that start all of a demo but keep it from camera, microphone and speakers."""
    known = {option.name for option in load_demo(name).all_options}
    return {option: value for option, value in _NO_DEVICES.items() if option in known}


def flags(options):
    return [f"--{name}" + f"={value}" * (value != "true") for name, value in options.items()]


def swivel(probe, name, by_rad, duration_s):
    """Send the demo's swivel on its way. Returns its column in `joint_states` and where it started."""
    sample = probe.joints()
    column = sample.joint_names.index(SWIVELS[name])
    start_rad = sample.positions[column]
    rows = np.array([[start_rad], [start_rad + by_rad]])
    goal = Trajectory((SWIVELS[name],), np.array([0.0, duration_s]), rows)
    probe.publish(common.JOINT_TRAJECTORY, trajectory_message(goal, from_now=True))
    return column, start_rad


def assert_works(probe, name):
    """Give the demo a command, and wait for its physical outcome."""
    if name in SWIVELS:
        # The controller is ready for a physics that has died until it hears from the next one.
        since = len(probe.watch(common.PHYSICS_STATE))
        session = probe.wait_for(common.PHYSICS_STATE, lambda state: state["controller"], since)["controller"]
        probe.wait_for(common.CONTROLLER_STATE, lambda state: state["ready"] and state["session"] == session)
        column, start_rad = swivel(probe, name, 0.04, 0.2)
        probe.wait_for(
            common.JOINT_STATES, lambda state: abs(state.position[column] - start_rad - 0.04) < 0.005
        )
    elif name == "piano":
        probe.wait_for(piano_topics.TRANSPORT, lambda transport: transport["state"] != "waiting")
        since = len(probe.watch(piano_topics.MIDI))
        assert probe.call(piano_topics.RESTART).success
        probe.wait_for(piano_topics.MIDI, lambda event: event.buttons[0] == 0x90, since)
    else:
        since = len(probe.watch(ANSWERS))
        probe.publish(inputs.TRANSCRIPT, String(data="create a red cube"))
        # The answer comes once the measured scene shows the cube.
        probe.wait_for(ANSWERS, lambda answer: answer["ok"] and "cube" in answer["message"], since)
