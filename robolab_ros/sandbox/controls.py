"""Hands and the mouse, each turned into the editor's aim, press, drag and release."""

import math
from dataclasses import dataclass, replace

from robolab_ros.errors import RefusedError
from robolab_ros.hands.gestures import Gesture
from robolab_ros.hands.landmarks import HandFrame, Side
from robolab_ros.models.sandbox import MAX_OBJECTS
from robolab_ros.sandbox.camera import Screen
from robolab_ros.sandbox.documents import SandboxCamera, SandboxPointer, SandboxState, SpawnTile
from robolab_ros.sandbox.editor import Editor
from robolab_ros.sandbox.steady_hand import SteadyHand
from robolab_ros.sandbox.targets import spawn_tiles

_DWELL_S = 0.4
# A longer gap between frames, or a step back, is another stream: a restarted tracker or a replay.
_LONGEST_GAP_S = 1.0


class HandControl:
    """The hand that pinches first leads, and the other scales what it holds. Time is the frames' own."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.hands: dict[Side, SteadyHand] = {}
        self._lead: Side = "right"
        self._stamp_s = -math.inf
        self._before = (1.0, 0.0)
        self._spread: float | None = None
        self._dwell: tuple[str | None, float] = None, 0.0

    @property
    def gesture(self) -> Gesture:
        return self.hands[self._lead].gesture if self._lead in self.hands else "none"

    def forget(self) -> None:
        """The hands are gone: drop what they held."""
        if self._editor.device == "hand":
            self._editor.release()
        if self.hands:
            self._editor.aim("hand", None)
        self.hands.clear()

    def update(self, frame: HandFrame) -> None:
        if frame.stamp_s == self._stamp_s:
            return
        if not 0 < frame.stamp_s - self._stamp_s <= _LONGEST_GAP_S:
            self.forget()
        self._stamp_s = frame.stamp_s
        had_hands, were_pinching = (
            bool(self.hands),
            {side for side, hand in self.hands.items() if hand.pinching},
        )
        self._follow(frame)
        if self._editor.device == "hand":
            self._hold()
        elif began := [
            side for side, hand in self.hands.items() if hand.pinching and side not in were_pinching
        ]:
            self._lead, self._spread = began[0], None
            hand = self.hands[self._lead]
            self._before = hand.size, hand.roll_rad
            self._editor.press("hand", hand.aim)
        elif self.hands:
            self._point()
        if had_hands and not self.hands:
            self._editor.aim("hand", None)

    def _follow(self, frame: HandFrame) -> None:
        settings = self._editor.settings
        for hand in frame.hands:
            if hand.side in self.hands:
                self.hands[hand.side].update(hand, frame.stamp_s)
            else:
                self.hands[hand.side] = SteadyHand(hand, frame.stamp_s, settings)
        grace_s = settings.pinch.release_grace_s
        self.hands = {
            side: hand for side, hand in self.hands.items() if frame.stamp_s - hand.seen_s <= grace_s
        }

    def _point(self) -> None:
        self._lead = max(
            self.hands, key=lambda side: (self.hands[side].gesture == "point", side == self._lead)
        )
        hand, editor = self.hands[self._lead], self._editor
        editor.aim("hand", hand.aim)
        pointed = editor.hovered if hand.gesture == "point" else None
        if pointed != self._dwell[0]:
            self._dwell = pointed, self._stamp_s + _DWELL_S
        elif pointed and self._stamp_s >= self._dwell[1]:
            # Once only, so that an object made by voice stays selected while the finger rests.
            editor.selected, self._dwell = pointed, (pointed, math.inf)

    def _hold(self) -> None:
        hand, editor, settings = self.hands.get(self._lead), self._editor, self._editor.settings
        if hand is None or not hand.pinching:
            editor.release(hand.closed_s if hand else None)
            return
        (size, roll_rad), self._before = self._before, (hand.size, hand.roll_rad)
        other = next((each for side, each in self.hands.items() if side != self._lead), None)
        spread, self._spread = self._spread, other.spread if other else None
        gain = settings.grab.depth_sensitivity if editor.grab else settings.camera.zoom_sensitivity
        editor.drag(
            self._stamp_s,
            hand.aim,
            push=(hand.size / size) ** gain,
            twist_rad=(hand.roll_rad - roll_rad) * settings.grab.twist_sensitivity,
            grow=self._spread / spread if self._spread and spread else 1,
        )


@dataclass(frozen=True)
class MouseEvent:
    """A mouse, a finger or a pen. `push` and what follows it are changes since the last event."""

    time_s: float
    screen: Screen | None
    """None when it is off the view."""
    pressed: bool = False
    aspect: float = 16 / 9
    push: float = 1.0
    twist_rad: float = 0.0
    grow: float = 1.0
    orbit: tuple[float, float] = (0.0, 0.0)
    """As a drag of empty space would, for a keyboard."""

    def __post_init__(self) -> None:
        if not all(0 <= value <= 1 for value in self.screen or ()):
            raise RefusedError("the mouse's x and y are from 0 to 1")
        if not all(0.1 <= value <= 10 for value in (self.aspect, self.push, self.grow)):
            raise RefusedError("the mouse's aspect, push and grow are from 0.1 to 10")
        if not all(abs(value) <= math.tau for value in (self.twist_rad, *self.orbit)):
            raise RefusedError("the mouse's twist and orbit are from -2π to 2π")


class MouseControl:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._pressed = self._over = False
        self._clicked_m = editor.pointer_m

    def forget(self) -> None:
        """The page has gone quiet with its button down."""
        self._pressed = False
        if self._editor.device == "mouse":
            self._editor.release()

    def update(self, event: MouseEvent) -> None:
        editor, screen = self._editor, event.screen
        was_pressed, self._pressed = self._pressed, event.pressed and screen is not None
        if editor.device is None and event.aspect != editor.camera.aspect:
            editor.camera = replace(editor.camera, aspect=event.aspect)
        if screen and self._pressed and not was_pressed:
            editor.press("mouse", screen)
        if editor.device == "mouse":
            if screen:
                editor.drag(event.time_s, screen, event.push, event.twist_rad, event.grow)
            if not self._pressed:
                if editor.mode != "spawn":
                    self._clicked_m = editor.pointer_m
                editor.release(event.time_s if screen else None)
        elif editor.device is None:
            editor.camera = editor.camera.orbited(*event.orbit).zoomed(event.push)
            editor.aim("mouse", screen)
            # On its way to the command box the mouse has dragged the pointer to the edge of the view.
            if self._over and screen is None:
                editor.pointer_m = self._clicked_m
        self._over = screen is not None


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
