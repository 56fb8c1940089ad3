import { TransformControls } from "three/addons/controls/TransformControls.js";

import type { Shell } from "../../shell";
import type { Arm } from "./arm";

export type GizmoMode = "translate" | "rotate" | "off";

/** Handles on each arm's target. Returns the function that sets what they do. */
export function addGizmos(arms: Arm[], { stage, bridge }: Shell, onGrab: (arm: Arm) => void) {
  let mode: GizmoMode = "translate";
  const gizmos = arms.map((arm) => {
    const gizmo = new TransformControls(stage.cameras.camera, stage.canvas);
    gizmo.size = 0.7;
    gizmo.setColors(0xf0564a, 0x4cc47a, 0x4a8cf0, 0xffffff);
    stage.scene.add(gizmo.getHelper());
    gizmo.addEventListener("change", () => stage.invalidate());
    gizmo.addEventListener("objectChange", () => arm.send());
    gizmo.addEventListener("dragging-changed", () => {
      arm.held = gizmo.dragging;
      stage.cameras.controls.enabled = !gizmo.dragging;
      if (gizmo.dragging) onGrab(arm);
      update();
    });
    arm.onChange.add(() => update());
    return { arm, gizmo };
  });

  function update(): void {
    for (const { arm, gizmo } of gizmos) {
      const shown = gizmo.dragging || (mode !== "off" && arm.isFree);
      // Where the two overlap, one drag must not take both.
      gizmo.enabled = shown && gizmos.every((other) => other.gizmo === gizmo || !other.gizmo.dragging);
      if (mode !== "off" && !gizmo.dragging) gizmo.mode = mode;
      if (shown && !gizmo.object) gizmo.attach(arm.target);
      else if (!shown && gizmo.object) gizmo.detach();
    }
  }
  bridge.onDisconnect.add(update);
  return (next: GizmoMode) => {
    mode = next;
    update();
  };
}
