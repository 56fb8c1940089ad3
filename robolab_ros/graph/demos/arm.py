"""The arm: say what it should do with 25 crates, and Claude or the offline planner works out how."""

from robolab_ros.graph import arm_topics as arm
from robolab_ros.graph import common, inputs
from robolab_ros.graph.demo import Demo, Options, Timing
from robolab_ros.graph.specs import NodeSpec, Plugin

BRAIN_OPTIONS = (*arm.PLANNER_OPTIONS, arm.GRIP_FORCE)

_VOCABULARY = "Robot arm commands, with words such as crate, pick up, stack, nearest, gripper, wave, go home."


def check_options(options: Options) -> Options:
    if endpoint := str(options.get(arm.ENDPOINT.name, "")):
        from robolab_ros.brain.brain import base_url

        base_url(endpoint)
    # Naming a recording is asking to be heard.
    heard = inputs.microphone_file(str(options[inputs.MICROPHONE.name])) is not None
    # The voice node always runs, for the browser's microphone. This machine's own is used only if asked.
    wanted = options[arm.VOICE.name] or heard
    microphone = options[inputs.MICROPHONE.name] if wanted else "none"
    return inputs.check_inputs(options | {arm.VOICE.name: wanted, inputs.MICROPHONE.name: microphone})


DEMO = Demo(
    name="arm",
    description="Tell an arm what to do with 25 crates.",
    world=Plugin("robolab_ros.nodes.arm.world:ArmWorld", (arm.LAYOUT, arm.GRIP_FORCE)),
    controller=Plugin("robolab_ros.nodes.arm.drive:ArmDrive"),
    diagnostics=Plugin("robolab_ros.nodes.brain.watchdog:BrainWatchdog"),
    timing=Timing(tick_s=0.025, look_ahead_s=0.075),
    nodes=(
        NodeSpec(
            arm.BRAIN,
            "robolab_ros.nodes.brain.planner:BrainPlanner",
            "Plans and rehearses each command, and judges it from the measured world.",
            (*BRAIN_OPTIONS, arm.LAYOUT),
        ),
        inputs.voice_node(_VOCABULARY),
    ),
    options=(*BRAIN_OPTIONS, arm.LAYOUT, arm.VOICE, *inputs.VOICE_OPTIONS),
    topics=(
        arm.COMMAND,
        arm.RESULT,
        arm.STATUS,
        arm.PLAN,
        arm.GOAL,
        arm.JOG,
        arm.POSE,
        arm.NEAREST,
        arm.MEMORY,
        arm.REPLAY_MEMORY,
        arm.DELETE_MEMORY,
        arm.RESTORE_MEMORY,
        common.SCENE,
        *inputs.VOICE_TOPICS,
    ),
    services=(arm.RESET,),
    writable=(
        arm.COMMAND,
        arm.JOG,
        arm.REPLAY_MEMORY,
        arm.DELETE_MEMORY,
        arm.RESTORE_MEMORY,
        arm.PLANNER,
        arm.RESET,
        common.JOINT_TRAJECTORY,
        common.CANCEL_GOAL,
        common.STOP,
        *inputs.BROWSER_MICROPHONE.all,
    ),
    # A recording holds the motion that each command became. Asking a model again might give another.
    inputs=(common.JOINT_TRAJECTORY, common.CANCEL_GOAL, arm.JOG),
    offline="robolab_ros.cli.scenes:arm",
    prepare="robolab_ros.graph.demos.arm:check_options",
)
