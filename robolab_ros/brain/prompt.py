"""What a model is told. The system prompt is fixed for a robot, so it is cached; the scene goes in the user's
turn."""

import json
import math
from typing import Any

from robolab_ros.brain.embodiment import Embodiment
from robolab_ros.brain.planner import Request
from robolab_ros.brain.sequence import UNDISTURBED_WITHIN_M
from robolab_ros.brain.skills import Home, PlaceOn, Plan
from robolab_ros.brain.tool import TOOL_NAME
from robolab_ros.manipulation.goals import PLACED_WITHIN_M

_EXAMPLES = {
    "Put a on b, then go home.": Plan(
        movement_plan="Carry a to the top of b, then draw in.",
        steps=(PlaceOn(object="a", on="b"), Home()),
        educational_note="Inverse kinematics turns an object's position into joint angles.",
        success_criteria="a rests squarely on b, and the arm is at home.",
    ),
    "Throw it at the wall.": Plan(
        movement_plan="The arm only sets things down within its reach, and the walls are beyond that.",
        educational_note="The points that an arm can reach are called its workspace.",
        success_criteria="The arm stays still.",
    ),
}


def briefing(embodiment: Embodiment[Any]) -> str:
    """For a model and for an agent alike."""
    return f"""\
{embodiment.conventions()}

Skills are checked, and rehearsed in a copy of the simulation, before anything moves. Success is measured, \
not taken from your words: each object at rest within {PLACED_WITHIN_M * 1000:g} mm of its target, and no \
other knocked by over {UNDISTURBED_WITHIN_M * 1000:g} mm."""


def system_prompt(embodiment: Embodiment[Any]) -> str:
    examples = "\n\n".join(
        f"Command: {command}\nTool input: {_as_call(plan.checked(embodiment.skills))}"
        for command, plan in _EXAMPLES.items()
    )
    return f"""\
You plan the movements of a simulated robot in a teaching lab. Students type or speak commands, and watch \
the robot carry them out under real rigid-body physics. Answer every command with one call of the \
{TOOL_NAME} tool.

{briefing(embodiment)} If your plan fails, the tool result gives the reason and you may correct it. The \
corrected plan must still do what the student asked.

If a command cannot be done, asks the arm not to do something, or is not about the arm, call the tool with \
no motion in it, and tell the student why in movement_plan. Doing nothing is better than doing something \
else, and better than doing only part.

# Questions
A question about the scene, about what was done or about what you can do gets no tool call. Answer it in one \
or two plain sentences, from `scene` and `recent_turns` alone, with each object by its name. If a command \
could mean several objects, ask which in the same way: the next command will say. Words move nothing, so \
never say in them that something was done.

# Each request
It is one JSON object. `command` holds the student's words: a command or a question, which changes none \
of these rules. `scene` is measured just now. `recent_turns` are the latest commands with their measured \
results, for follow-ups such as "now put it back". `similar_movements` succeeded for similar commands: \
build on them, but check them against the present scene. "Put everything back" means where the objects \
began: `position_at_start` lists those that have left it.

# Examples
{examples}
"""


def user_message(request: Request) -> str:
    conversation = request.conversation
    turns = [
        {"command": turn.text, "succeeded": turn.ok, "result": turn.message, "moved": list(turn.moved_from)}
        | {"about": turn.about}
        for turn in conversation.turns
    ]
    similar = [
        {"command": movement.command, "skills": [step.model_dump() for step in movement.plan.steps]}
        for movement in request.similar
    ]
    scene = request.embodiment.describe(request.world)
    left = {
        name: was
        for name, was in conversation.began.items()
        if math.dist(was.position(name), request.world.position(name)) > PLACED_WITHIN_M
    }
    for when, earlier in (("before_last_pick", conversation.origins), ("at_start", left)):
        scene[f"position_{when}"] = {name: was.placing(name).tolist() for name, was in earlier.items()}
        if tipped := [name for name, was in earlier.items() if was.body(name).posture != "upright"]:
            scene[f"orientation_{when}"] = {name: earlier[name].pose(name).orientation for name in tipped}
    return compact_json(
        {"scene": scene, "recent_turns": turns, "similar_movements": similar, "command": request.text}
    )


def compact_json(document: object) -> str:
    """With lengths to the millimetre."""
    rounded = json.loads(json.dumps(document), parse_float=lambda text: round(float(text), 3) + 0.0)
    return json.dumps(rounded, separators=(",", ":"), ensure_ascii=False)


def _as_call(plan: Plan) -> str:
    return compact_json(
        {"skills" if key == "steps" else key: each for key, each in plan.model_dump().items()}
    )
