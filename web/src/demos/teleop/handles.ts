import { BackSide, Group, Mesh, MeshBasicMaterial, Plane, Quaternion, Vector2, Vector3 } from "three";

import type { Shell } from "../../shell";
import { type Arm, TINTS } from "./arm";
import type { Cell } from "./cell";
import { type Grip, gripsFor, type HandleMode } from "./grips";

// On an arm of the built-in size. A larger ring gets no larger arrows.
const USUAL_RING_M = 0.085;
const CATCH_PX = { mouse: 12, finger: 24 };
// A handle that points at the camera would turn a twitch into a leap.
const LEAST_PX_PER_RADIUS = 14;
const FARTHEST_DRAG_M = 1.5;

interface Handle {
  arm: Arm;
  grip: Grip;
  mesh: Mesh<Grip["geometry"], MeshBasicMaterial>;
  mode: HandleMode;
}

interface Caught {
  handle: Handle;
  /** The place on it that is under the pointer, in the world. */
  point: Vector3;
}

/** A ring around each gripper's target, with arrows on it, that a mouse or a finger drags. */
export class Handles {
  readonly #shell: Shell;
  readonly #cell: Cell;
  #handles: Handle[] = [];
  readonly #groups = new Map<Arm, Group>();
  #mode: HandleMode = "move";
  #lit: Handle | undefined;
  #drag: { pointerId: number; arm: Arm; follow(event: PointerEvent): void } | undefined;

  constructor(arms: Arm[], cell: Cell, shell: Shell, onGrab: (arm: Arm) => void) {
    [this.#shell, this.#cell] = [shell, cell];
    const { bridge, layout, stage } = shell;
    for (const arm of arms) {
      this.#groups.set(arm, Object.assign(new Group(), { name: `${arm.side}_handles` }));
      stage.scene.add(this.#groups.get(arm)!);
    }
    cell.onChange.add(() => {
      this.release();
      for (const { grip } of this.#handles) for (const geometry of [grip.geometry, grip.edge]) geometry.dispose();
      this.#handles = [];
      for (const arm of arms) this.#build(arm);
    });
    stage.onFrame.add(() => this.#place());

    // Captured on the way down, before the canvas starts to orbit.
    const press = (event: PointerEvent) => {
      const caught = event.target === stage.canvas && event.button === 0 && !this.#drag && this.#catch(event);
      if (!caught) return;
      event.stopPropagation();
      stage.canvas.setPointerCapture(event.pointerId);
      this.#begin(caught, event);
      onGrab(caught.handle.arm);
    };
    addEventListener("pointerdown", press, true);
    stage.canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId === this.#drag?.pointerId) this.#drag.follow(event);
      else if (!this.#drag && event.buttons === 0) this.#light(this.#catch(event)?.handle);
    });
    for (const type of ["pointerup", "pointercancel", "pointerleave"] as const)
      stage.canvas.addEventListener(
        type,
        ({ pointerId }) => pointerId === (this.#drag?.pointerId ?? pointerId) && this.release(),
      );
    for (const signal of [bridge.onDisconnect, layout.onKeysLost]) signal.add(() => this.release());
  }

  get mode(): HandleMode {
    return this.#mode;
  }

  set mode(mode: HandleMode) {
    this.release();
    this.#mode = mode;
  }

  /** End the drag, as if the pointer had let go. */
  release(): void {
    if (this.#drag) this.#drag.arm.held = false;
    this.#drag = undefined;
    this.#light(undefined);
  }

  #build(arm: Arm): void {
    const group = this.#groups.get(arm)!.clear();
    const ringM = this.#cell.ringM(arm.side);
    group.scale.setScalar(ringM);
    const weight = Math.min(1, (USUAL_RING_M * this.#cell.scale) / ringM);
    const edge = new MeshBasicMaterial({ color: 0x14171e, side: BackSide });
    // Towards the table's middle, where the arm's own base is not behind it.
    for (const [mode, grips] of Object.entries(gripsFor(arm.side === "left" ? -1 : 1, weight))) {
      for (const grip of grips) {
        const material = new MeshBasicMaterial({ color: TINTS[arm.side], toneMapped: false });
        const mesh = Object.assign(new Mesh(grip.geometry, material), { name: `${arm.side}_${mode}_${grip.name}` });
        group.add(mesh.add(new Mesh(grip.edge, edge)));
        this.#handles.push({ arm, grip, mesh, mode: mode as HandleMode });
      }
    }
    this.#shell.stage.invalidate();
  }

  #place(): void {
    if (this.#drag && !this.#drag.arm.isFree) this.release();
    for (const [arm, group] of this.#groups) {
      // A target under the table would take its handles out of sight.
      const lost = arm.isBlocked && !arm.held;
      const at = lost ? arm.measured.position : arm.target.position;
      if (group.position.distanceTo(at) > 1e-4) this.#shell.stage.invalidate();
      group.position.copy(at);
    }
    const driving = this.#shell.layout.tabs.chosen !== "Command";
    for (const { arm, mesh, mode } of this.#handles) {
      const shown = driving && mode === this.#mode && arm.isFree;
      if (shown !== mesh.visible) this.#shell.stage.invalidate();
      mesh.visible = shown;
    }
  }

  #onScreen(point: Vector3): Vector2 {
    return new Vector2().copy(this.#shell.stage.project(point) ?? { x: NaN, y: NaN });
  }

  /** By distance on the screen, so that a thin handle is as easy to take on a phone as on a desk. */
  #catch({ clientX, clientY, pointerType }: PointerEvent): Caught | undefined {
    let nearestPx = pointerType === "mouse" ? CATCH_PX.mouse : CATCH_PX.finger;
    let caught: Caught | undefined;
    for (const handle of this.#handles.filter(({ mesh }) => mesh.visible)) {
      for (const place of handle.grip.path) {
        const point = handle.mesh.localToWorld(place.clone());
        // An arrow wins over the ring that it stands on.
        const offPx =
          this.#onScreen(point).distanceTo({ x: clientX, y: clientY }) + (handle.grip.name === "ring" ? 3 : 0);
        if (offPx < nearestPx) [nearestPx, caught] = [offPx, { handle, point }];
      }
    }
    return caught;
  }

  #begin({ handle, point }: Caught, press: PointerEvent): void {
    const { arm, grip } = handle;
    const { position: centre, scale } = this.#groups.get(arm)!;
    if (arm.isBlocked) arm.target.quaternion.copy(arm.measured.quaternion);
    const start = { position: centre.clone(), turn: arm.target.quaternion.clone() };
    const plane = new Plane().setFromNormalAndCoplanarPoint(grip.axis, start.position);
    const inPlane = (event: PointerEvent) =>
      this.#shell.stage.ray(event).ray.intersectPlane(plane, new Vector3())?.sub(start.position);
    const first = inPlane(press) ?? point.clone().sub(start.position);

    // How far the pointer has gone along the handle's own way, in radii of the ring, which for a turn are radians.
    const way = grip.motion === "turn" ? grip.axis.clone().cross(point.clone().sub(centre)).normalize() : grip.axis;
    const perRadius = this.#onScreen(point.clone().addScaledVector(way, scale.x)).sub(this.#onScreen(point));
    const along = ({ clientX, clientY }: PointerEvent) =>
      perRadius.dot(new Vector2(clientX - press.clientX, clientY - press.clientY)) /
      Math.max(perRadius.lengthSq(), LEAST_PX_PER_RADIUS ** 2);

    const follow = (event: PointerEvent) => {
      const shift = new Vector3();
      let angleRad = 0;
      if (grip.name === "ring") {
        const now = inPlane(event);
        if (!now) return;
        if (grip.motion === "glide") shift.subVectors(now, first);
        else angleRad = Math.atan2(first.clone().cross(now).dot(grip.axis), first.dot(now));
      } else if (grip.motion === "slide") shift.addScaledVector(way, scale.x * along(event));
      else angleRad = along(event) / 2;
      arm.target.position.addVectors(start.position, shift.clampLength(0, FARTHEST_DRAG_M * this.#cell.scale));
      arm.target.quaternion.multiplyQuaternions(new Quaternion().setFromAxisAngle(grip.axis, angleRad), start.turn);
      arm.send();
    };
    arm.target.position.copy(start.position);
    arm.held = true;
    this.#drag = { pointerId: press.pointerId, arm, follow };
    this.#light(handle);
  }

  #light(handle: Handle | undefined): void {
    if (handle === this.#lit) return;
    this.#lit?.mesh.material.color.set(TINTS[this.#lit.arm.side]);
    handle?.mesh.material.color.set(0xffffff);
    this.#lit = handle;
    this.#shell.stage.canvas.style.cursor = handle ? "grab" : "";
    this.#shell.stage.invalidate();
  }
}
