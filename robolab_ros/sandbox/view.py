"""What a viewer needs, beside the scene itself, to draw the sandbox."""

from typing import Any

from robolab_ros.hands.gestures import Gesture
from robolab_ros.models.sandbox import MAX_OBJECTS
from robolab_ros.sandbox.documents import SandboxCamera, SandboxPointer, SandboxState, SpawnTile
from robolab_ros.sandbox.editor import Editor
from robolab_ros.sandbox.targets import spawn_tiles


def state_of(editor: Editor, gesture: Gesture) -> SandboxState:
    camera = editor.camera
    return SandboxState(
        gesture=gesture,
        mode=editor.mode,
        objects=len(editor.objects),
        object_limit=MAX_OBJECTS,
        selected=editor.selected,
        hovered=editor.hovered,
        pointer=SandboxPointer(position_m=editor.pointer_m.round(4).tolist(), screen=editor.screen),
        camera=SandboxCamera(
            position_m=camera.position_m.round(4).tolist(),
            field_of_view_deg=camera.settings.field_of_view_deg,
            aspect=camera.aspect,
        ),
        tiles=[SpawnTile(**vars(tile), hovered=tile == editor.tile) for tile in spawn_tiles(camera.aspect)],
        undo=editor.undoable,
    )


def view_of(editor: Editor, gesture: Gesture) -> dict[str, Any]:
    """The same, as plain JSON values."""
    return state_of(editor, gesture).model_dump(mode="json")
