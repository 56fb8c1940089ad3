import { CylinderGeometry, GridHelper, Mesh, MeshBasicMaterial, RingGeometry, SphereGeometry } from "three";

import { h, type Shell } from "../../shell";
import { type SandboxState, STATE } from "./state";

const GROUND_M = 30;
const COLORS = { idle: 0x6cb8ff, grab: 0xf2b45c, orbit: 0x9aa3b2, spawn: 0x62d6a0 };
const GLOW = { selected: 0.45, hovered: 0.2 };

/** The floor's grid, the node's camera, the pointer, and a glow on what is selected. */
export function drawSandbox({ bridge, layout, markers, stage }: Shell): void {
  const grid = new GridHelper(GROUND_M, GROUND_M / 2, 0x70748c, 0x565a70).rotateX(Math.PI / 2);
  grid.position.z = 0.01;
  const material = new MeshBasicMaterial({ transparent: true, toneMapped: false, depthWrite: false });
  const tip = new Mesh(new SphereGeometry(0.11, 16, 12), material);
  const ring = new Mesh(new RingGeometry(0.36, 0.46, 40), material);
  // The line down to the ring is what shows how far away a held object is.
  const plumb = new Mesh(new CylinderGeometry(0.02, 0.02, 1, 6).rotateX(Math.PI / 2).translate(0, 0, 0.5), material);
  stage.scene.add(grid, tip, ring, plumb);
  stage.light.aim([0, 0, 0], 0.72 * GROUND_M, [-10, -10, 15]);
  stage.cameras.controls.enabled = false;
  const cursor = h("div", { class: "sandbox-cursor", hidden: true });
  layout.overlay.append(cursor);

  let state: SandboxState | undefined;
  const glow = () => {
    for (const [name, { material: paint }] of markers.meshes) {
      const level = name === state?.selected ? GLOW.selected : name === state?.hovered ? GLOW.hovered : 0;
      paint.emissive.copy(paint.color).multiplyScalar(level);
    }
  };
  markers.onAdd.add(glow);
  bridge.subscribe<SandboxState>(STATE, (next) => {
    const first = !state;
    state = next;
    const pose = () => {
      const { position_m: position, field_of_view_deg: fovDeg } = state!.camera;
      return { position, fovDeg, target: [0, 0, 0] as [number, number, number] };
    };
    if (first) stage.cameras.setViews([{ name: "Sandbox", pose, glideMs: 40, exact: true }]);

    const { position_m: at, screen } = next.pointer;
    tip.position.set(...at);
    ring.position.set(at[0], at[1], 0.03);
    plumb.position.set(at[0], at[1], 0);
    plumb.scale.z = Math.max(at[2], 1e-3);
    material.setValues({ color: COLORS[next.mode], opacity: screen ? 0.95 : 0.4 });
    cursor.hidden = !screen;
    cursor.dataset.gesture = next.gesture;
    if (screen) cursor.style.translate = `${100 * screen[0]}vw ${screen[1] * innerHeight}px`;
    glow();
    stage.invalidate();
  });
}
