"""The five tools. They are all that an agent gets: no topic, file or parameter."""

import asyncio
import io
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import GenericAlias
from typing import Annotated, Any, TypeVar

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from PIL import Image as Pillow
from pydantic import Field

from robolab_ros import __version__
from robolab_ros.brain.prompt import briefing, compact_json
from robolab_ros.brain.skills import MAX_STEPS, any_of
from robolab_ros.cli.mcp.lab import Lab, Outcome
from robolab_ros.cli.mcp.views import view
from robolab_ros.errors import RobolabError

_T = TypeVar("_T")

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_CHANGES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
_BRAKES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def make_server(lab: Lab) -> MCPServer[Any]:
    embodiment, thread, running = lab.embodiment, ThreadPoolExecutor(1), anyio.Lock()
    # Clients cut the instructions at 2 kB, and the tools' descriptions too.
    instructions = (
        f"These tools command a simulated robot under real rigid-body physics. They act on {lab.source}. "
        f"Call `observe` first, for the objects' names, and for the conventions that `run_skills` follows."
    )
    server = MCPServer[Any]("robolab", instructions=instructions, version=__version__, log_level="WARNING")

    async def on_lab(work: Callable[..., _T], *arguments: object) -> _T:
        try:
            return await asyncio.wrap_future(thread.submit(work, *arguments))
        except RobolabError as error:
            raise ToolError(str(error)) from None

    def scene() -> dict[str, Any]:
        return embodiment.describe(embodiment.measured(*lab.measure()))

    def picture(camera: str, width: int, height: int) -> Pillow.Image:
        # A demo that has gone to another world has other cameras, which measuring finds out.
        joints, objects = lab.measure()
        spec = view(embodiment, lab.cameras, camera, width, height)
        return Pillow.fromarray(lab.cameras.render(spec, joints, objects, hide_robot=camera == "top").rgb)

    @server.tool(annotations=_READS)
    async def observe() -> CallToolResult:
        """List every object by name, with its measured position in metres, and say what the robot holds.
        `conventions` explains the frame, the robot and its skills."""
        about = {"scene": embodiment.scene, "source": lab.source, "conventions": briefing(embodiment)}
        return _result(about | await on_lab(scene))

    @server.tool(annotations=_READS)
    async def look(
        camera: str = "scene",
        width: Annotated[int, Field(ge=16, le=1920)] = 640,
        height: Annotated[int, Field(ge=16, le=1080)] | None = None,
    ) -> Image:
        """Take a picture, of that size in pixels, which is 4:3 if no height is given. `scene` shows
        everything from the user's side, and `top` from above, with +x up, +y to the left and the robot
        left out. The table also has `wrist`."""
        height = height or min(max(3 * width // 4, 16), 1080)
        file = io.BytesIO()
        (await on_lab(picture, camera, width, height)).save(file, "PNG")
        return Image(data=file.getvalue(), format="png")

    async def run_skills(skills: list[Any], context: Context[Any, Any]) -> CallToolResult:
        """Carry out skills in order. All are first rehearsed in a copy of the simulation, and if any fails
        there, nothing moves. The result is measured: its `state` is succeeded, refused, failed or cancelled,
        `message` says what was done or why not, `measured` has the numbers, and the scene follows."""
        if running.locked():
            raise ToolError("other skills are still running; wait for them, or call `stop`")
        async with running:
            reported = -1.0
            try:
                await on_lab(lab.start, [skill.model_dump(mode="json") for skill in skills])
                while not isinstance(state := await on_lab(lab.poll), Outcome):
                    # Progress must rise with each report, so the rehearsal is the first hundredth.
                    percent = (
                        round(1 + 99 * state.share) if state.phase == "moving" else round(state.share, 2)
                    )
                    if percent > reported:
                        await context.report_progress(reported := percent, 100, state.phase)
            except anyio.get_cancelled_exc_class():
                with anyio.CancelScope(shield=True):
                    await on_lab(lab.stop)
                raise
            ok = state.state == "succeeded"
            return _result({"ok": ok, **vars(state), **await on_lab(scene)}, is_error=not ok)

    # The skills are the embodiment's, so their type is known only now.
    annotated: Any = Annotated
    skills = annotated[
        GenericAlias(list, any_of(embodiment.skills)), Field(min_length=1, max_length=MAX_STEPS)
    ]
    run_skills.__annotations__["skills"] = skills
    server.add_tool(run_skills, annotations=_CHANGES)

    @server.tool(annotations=_BRAKES)
    async def stop() -> CallToolResult:
        """Brake at once, and end the skills that are running. A grip is kept."""
        await on_lab(lab.stop)
        return _result({"ok": True, "message": "the robot was told to stop", **await on_lab(scene)})

    @server.tool(annotations=_CHANGES)
    async def reset() -> CallToolResult:
        """End what is running, and put the robot and every object back where they began."""
        await on_lab(lab.reset)
        return _result({"ok": True, "message": "all is as it began", **await on_lab(scene)})

    return server


def _result(document: dict[str, Any], is_error: bool = False) -> CallToolResult:
    text = compact_json(document)
    return CallToolResult(
        content=[TextContent(type="text", text=text)], structured_content=json.loads(text), is_error=is_error
    )
