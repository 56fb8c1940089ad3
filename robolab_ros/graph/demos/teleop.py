"""Teleoperation: one or two arms of any make that follow two hands, poses or joint angles."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from robolab_ros.errors import InputError
from robolab_ros.graph import arm_topics as brain
from robolab_ros.graph import common, inputs
from robolab_ros.graph import learning_topics as learning
from robolab_ros.graph import teleop_topics as topics
from robolab_ros.graph.demo import Demo, Options, Timing
from robolab_ros.graph.demos import arm as arm_demo
from robolab_ros.graph.processes import leaving_no_threads
from robolab_ros.graph.robot_options import ARM_COUNT, PACKAGE_PATH, ROBOT, ROBOT_OPTIONS, chosen_cell
from robolab_ros.graph.specs import NodeSpec, Parameter, Plugin, Value
from robolab_ros.graph.world_topics import ENGINE, SCENE_STATUS, SEED, SET_POSE, WORLD
from robolab_ros.models.cell import Cell
from robolab_ros.models.world_file import WorldSpec, load_world
from robolab_ros.paths import user_path
from robolab_ros.tasks import FPS, Task, load_task
from robolab_ros.tasks.features import MOST_FPS
from robolab_ros.tasks.motors import UNITS
from robolab_ros.tasks.views import views_of, with_views
from robolab_ros.teleop.settings import MOTION_SCALE, mapping_settings

SCALE = Parameter(
    "motion_scale",
    MOTION_SCALE,
    "How far a gripper moves for each metre of its hand, on an arm of 1 m.",
    (0.1, 4.0),
)
CONFIG = Parameter(
    "config", "", "A YAML file that overrides `config/teleop.yaml`.", read_only=True, is_path=True
)

_SERVICES = (topics.HOME, topics.RESET, topics.CLUTCH, *inputs.HAND_SERVICES, *learning.EPISODE_SERVICES)
_TABLE = (*ROBOT_OPTIONS, WORLD, learning.TASK, learning.CAMERAS)
_VOCABULARY = "Robot commands, with words such as red block, tray, pick up, stack, push, turn, go home."
_POLICY = (learning.POLICY, learning.POLICY_UNITS, learning.LEROBOT_PYTHON, learning.EPISODE_FPS)


def chosen_table(value: Callable[[Parameter], Value]) -> tuple[Cell, WorldSpec | None, Task | None]:
    """The robot, the world and the task that the options name. Raises InputError."""
    cell, path = chosen_cell(*map(value, ROBOT_OPTIONS)), str(value(WORLD))
    spec, task = load_world(path) if path else None, None
    if name := str(value(learning.TASK)):
        task = load_task(name)(cell)
        spec = task.with_cameras_of(spec)
    return cell, spec, task


def check_options(options: Options) -> Options:
    mapping_settings(str(options[CONFIG.name]))
    if (name := str(options[learning.TASK.name])) and not options[ROBOT.name]:
        options = options | {ROBOT.name: load_task(name).robot}
    if options[learning.POLICY.name]:
        if not options[learning.TASK.name]:
            raise InputError("a policy needs --task")
        if options[inputs.CAMERA.name] == inputs.CAMERA.default:
            options = options | {inputs.CAMERA.name: "none"}
    if any(options[option.name] for option in _TABLE) or options[ENGINE.name] != ENGINE.default:
        options = _checked_table(dict(options))
    if (fps := int(options[learning.EPISODE_FPS.name])) and not FPS <= fps <= MOST_FPS:
        raise InputError(f"a live episode has from {FPS} to {MOST_FPS} frames a second, not {fps}")
    robot, folders = (str(options[option.name]) for option in (ROBOT, PACKAGE_PATH))
    # An agent that joins reads these in another folder.
    absolute = {
        ROBOT.name: str(Path(robot).absolute()) if robot and Path(robot).is_file() else robot,
        PACKAGE_PATH.name: os.pathsep.join(
            str(user_path(each).absolute()) for each in folders.split(os.pathsep) if each
        ),
    }
    return arm_demo.check_options(options | absolute)


def _checked_table(options: Options) -> Options:
    """Building it finds every fault before a node starts, and fills the caches while none is waiting."""
    from robolab_ros.physics.world import World

    if (
        (name := str(options[learning.TASK.name]))
        and not options[ARM_COUNT.name]
        and load_task(name).arms == 2
    ):
        options[ARM_COUNT.name] = 2
    if options[learning.POLICY.name]:
        options |= _for_policy(options)
    cell, spec, _ = chosen_table(lambda option: options[option.name])
    with World(cell, spec, int(options[SEED.name]), engine=str(options[ENGINE.name])) as world:
        assert world.urdf
    if views := views_of(str(options[learning.CAMERAS.name]) or list(spec.cameras if spec else ())):
        leaving_no_threads(partial(_check_cameras, cell, with_views(cell, spec, views)))
    return options | {learning.CAMERAS.name: ",".join(map(str, views))}


def _check_cameras(cell: Cell, spec: WorldSpec) -> None:
    from robolab_ros.physics.cameras import Cameras

    with closing(Cameras(cell, spec)) as cameras:
        cameras.check()


def _for_policy(options: Options) -> Options:
    """A checkpoint sets the rate and the cameras, and is refused here if it does not fit the robot."""
    from robolab_ros.learning.checkpoint import Checkpoint

    name, fps = str(options[learning.POLICY.name]), int(options[learning.EPISODE_FPS.name])
    if not (checkpoint := Checkpoint.find(name)):
        return {learning.EPISODE_FPS.name: fps or (0 if name == "expert" else FPS)}
    units = next((each for each in UNITS if each == options[learning.POLICY_UNITS.name]), None)
    checkpoint.motors(chosen_cell(*(options[option.name] for option in ROBOT_OPTIONS)), units)
    views = checkpoint.views(views_of(str(options[learning.CAMERAS.name])), others=True)
    cameras = ",".join(map(str, views))
    return {learning.EPISODE_FPS.name: checkpoint.rate(fps), learning.CAMERAS.name: cameras}


DEMO = Demo(
    name="teleop",
    description="Arms, built in or from your URDF, follow your hands or the poses that you send.",
    world=Plugin(
        "robolab_ros.nodes.table.world:TeleopWorld",
        (*_TABLE, SEED, ENGINE, learning.EPISODE_FPS, common.LOCKSTEP),
    ),
    controller=Plugin(
        "robolab_ros.nodes.table.arms:TeleopArms", (*ROBOT_OPTIONS, learning.CAMERAS, common.LOCKSTEP)
    ),
    diagnostics=Plugin("robolab_ros.nodes.brain.watchdog:BrainWatchdog"),
    # Every queued setpoint is lag that the operator feels.
    timing=Timing(tick_s=0.01, look_ahead_s=0.02),
    nodes=(
        inputs.hand_tracker_node("teleop-handover.jsonl.gz"),
        NodeSpec(
            "teleop",
            "robolab_ros.nodes.table.teleop:Teleop",
            "Turns hands into the arms' targets.",
            (SCALE, CONFIG),
        ),
        NodeSpec(
            brain.BRAIN,
            "robolab_ros.nodes.brain.planner:TableBrain",
            "Plans and rehearses each command, and judges it from the measured world.",
            (*brain.PLANNER_OPTIONS, *ROBOT_OPTIONS),
        ),
        inputs.voice_node(_VOCABULARY),
        NodeSpec(
            "cameras",
            "robolab_ros.nodes.table.cameras:SimulatedCameras",
            "Draws `cameras/NAME/image_raw`, `depth` and `segmentation`, or the preview, for a listener.",
            (*_TABLE, learning.CAMERA_FPS),
        ),
        NodeSpec(
            "policy",
            "robolab_ros.nodes.table.policy:PolicyNode",
            "Drives each episode with a policy, through `joint_trajectory`.",
            (*_TABLE, *_POLICY),
            when=learning.POLICY.name,
        ),
    ),
    options=(
        *_TABLE,
        SEED,
        ENGINE,
        common.LOCKSTEP,
        *_POLICY,
        *inputs.HAND_OPTIONS,
        SCALE,
        CONFIG,
        *brain.PLANNER_OPTIONS,
        brain.VOICE,
        *inputs.VOICE_OPTIONS,
    ),
    topics=(
        *topics.TARGETS,
        *topics.POSE.values(),
        *topics.GRIPPER.values(),
        *topics.WRENCH.values(),
        topics.ARMS,
        topics.DESCRIPTION,
        topics.STATUS,
        topics.LEROBOT_DESCRIPTION,
        topics.LEROBOT_REQUESTS,
        topics.LEROBOT_REPLIES,
        common.SCENE,
        SET_POSE,
        SCENE_STATUS,
        learning.CHOOSE_TASK,
        learning.EPISODE_STATUS,
        learning.TASK_BRIEF,
        learning.EPISODE_EVENTS,
        learning.EPISODE_FRAMES,
        learning.CAMERA_LABELS,
        learning.CAMERA_PREVIEW,
        *inputs.HAND_TOPICS,
        *brain.BRAIN_TOPICS,
        *inputs.VOICE_TOPICS,
    ),
    services=_SERVICES,
    writable=(
        SET_POSE,
        SEED,
        learning.CHOOSE_TASK,
        *topics.TARGETS,
        topics.LEROBOT_REQUESTS,
        *inputs.BROWSER_CAMERA.all,
        inputs.SHARE_PICTURE,
        common.JOINT_TRAJECTORY,
        common.CANCEL_GOAL,
        common.STOP,
        *_SERVICES,
        SCALE,
        *brain.BRAIN_INPUTS,
        brain.PLANNER,
        *inputs.BROWSER_MICROPHONE.all,
    ),
    inputs=(inputs.HANDS, *topics.TARGETS, common.JOINT_TRAJECTORY, common.CANCEL_GOAL, SET_POSE),
    offline="robolab_ros.cli.scenes:table",
    prepare="robolab_ros.graph.demos.teleop:check_options",
    warm_up="robolab_ros.teleop.controller:warm_up",
    analysis="robolab_ros.bags.episodes:analyze",
)
