import { Quaternion, Vector3, type Vector3Tuple } from "three";

import { isTaken, type Shell } from "../../shell";
import type { Arm } from "./arm";
import type { Cell } from "./cell";

// By the key's place, so that the cluster is the same on every layout. Vectors are along the world's axes.
const SHIFTS: Record<string, Vector3Tuple | undefined> = {
  KeyW: [1, 0, 0],
  KeyS: [-1, 0, 0],
  KeyA: [0, 1, 0],
  KeyD: [0, -1, 0],
  KeyE: [0, 0, 1],
  KeyQ: [0, 0, -1],
};
const TURNS: Record<string, Vector3Tuple | undefined> = {
  KeyL: [1, 0, 0],
  KeyJ: [-1, 0, 0],
  KeyI: [0, 1, 0],
  KeyK: [0, -1, 0],
  KeyU: [0, 0, 1],
  KeyO: [0, 0, -1],
};
// Metres are for the built-in arms, and go with another robot's size.
const STEP = { ms: 33, metres: 0.005, radians: 0.03, fine: 0.2 };
// A key held against an obstacle leaves the target this far past it, and no farther.
const LEASH = { metres: 0.06, radians: 0.4 };

/** Held keys move the chosen arm's target a step at a time, so it stops when they, or the page, do. */
export function addKeyboard(chosen: () => Arm, cell: Cell, { layout, bridge, canControl }: Shell): void {
  const down = new Set<string>();
  let driven: Arm | undefined;
  let timer: number | undefined;
  let fine = false;

  const sum = (table: typeof SHIFTS) =>
    [...down].reduce((total, code) => total.add(new Vector3(...(table[code] ?? [0, 0, 0]))), new Vector3());
  const release = () => {
    down.clear();
    clearInterval(timer);
    if (driven) driven.held = false;
    driven = timer = undefined;
  };
  const step = () => {
    if (!driven?.isFree || driven !== chosen()) return release();
    const { target, measured } = driven;
    const share = fine ? STEP.fine : 1;
    // Drawn in, and not refused: at the end of its leash a target must still be able to go sideways and back.
    target.position.addScaledVector(sum(SHIFTS), share * cell.scale * STEP.metres).sub(measured.position);
    target.position.clampLength(0, cell.scale * LEASH.metres).add(measured.position);
    const axis = sum(TURNS).normalize();
    const turn = new Quaternion().setFromAxisAngle(axis, axis.length() * share * STEP.radians);
    turn.multiply(target.quaternion).normalize();
    if (turn.angleTo(measured.quaternion) <= Math.max(LEASH.radians, driven.errorRad)) target.quaternion.copy(turn);
    driven.send();
  };

  addEventListener("keydown", (event) => {
    fine = event.shiftKey;
    if (!(event.code in SHIFTS || event.code in TURNS) || isTaken(event)) return;
    event.preventDefault();
    if (event.repeat) return;
    down.add(event.code);
    // A new key moves the gripper at once, and does not first have to take up the slack.
    if (chosen().isBlocked) chosen().target.position.copy(chosen().measured.position);
    driven ??= Object.assign(chosen(), { held: true });
    timer ??= window.setInterval(step, STEP.ms);
    step();
  });
  addEventListener("keyup", (event) => {
    fine = event.shiftKey;
    if (down.delete(event.code) && down.size === 0) release();
  });
  layout.onKeysLost.add(release);
  bridge.onDisconnect.add(release);
  if (!canControl) return;
  layout.describeKeys("W A S D, Q E", "Move the chosen gripper over the table, down and up");
  layout.describeKeys("I K, J L, U O", "Pitch, roll and yaw it");
  layout.describeKeys("Shift", "Hold for fine steps");
}
