"""What a viewer needs, beside the scene itself, to draw the sandbox."""

from typing import Any

from robolab_ros.hands.gestures import Gesture
from robolab_ros.models.sandbox import MAX_OBJECTS
from robolab_ros.sandbox.editor import Editor
from robolab_ros.sandbox.targets import spawn_tiles


def view_of(editor: Editor, gesture: Gesture) -> dict[str, Any]:
    camera = editor.camera
    return {
        "gesture": gesture,
        "mode": editor.mode,
        "objects": len(editor.objects),
        "object_limit": MAX_OBJECTS,
        "selected": editor.selected,
        "hovered": editor.hovered,
        "pointer": {"position_m": editor.pointer_m.round(4).tolist(), "screen": editor.screen},
        "camera": {
            "position_m": camera.position_m.round(4).tolist(),
            "field_of_view_deg": camera.settings.field_of_view_deg,
            "aspect": camera.aspect,
        },
        "tiles": [vars(tile) | {"hovered": tile == editor.tile} for tile in spawn_tiles(camera.aspect)],
    }
