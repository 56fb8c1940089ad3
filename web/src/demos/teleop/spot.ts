import { BufferGeometry, Group, Line, LineBasicMaterial, Mesh, MeshBasicMaterial, Raycaster } from "three";
import { RingGeometry, Vector3 } from "three";

import type { Shell } from "../../shell";
import { type Arm, TINTS } from "./arm";
import type { Cell } from "./cell";

const DOWN = new Vector3(0, 0, -1);
// For an arm of the built-in size.
const SPOT = { innerM: 0.011, outerM: 0.018, edgeM: 0.002 };
const LIFT_M = 0.001;
// The worktop is drawn with such an offset too.
const IN_FRONT = { polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -8 };

/** A plumb line from the gripper to a ring on whatever is under it. One picture does not tell depth from height. */
export function addSpot(arm: Arm, cell: Cell, { layout, markers, stage }: Shell): void {
  const color = TINTS[arm.side];
  const ring = (grownM: number, tint: number) =>
    new Mesh(
      new RingGeometry(SPOT.innerM - grownM, SPOT.outerM + grownM, 32).translate(0, 0, grownM ? LIFT_M / 2 : LIFT_M),
      new MeshBasicMaterial({ color: tint, toneMapped: false, ...IN_FRONT }),
    );
  const plumb = new BufferGeometry().setFromPoints([new Vector3(), new Vector3(0, 0, 1)]);
  const line = new Line(plumb, new LineBasicMaterial({ color, toneMapped: false }));
  const spot = Object.assign(new Group(), { name: `${arm.side}_spot` });
  stage.scene.add(spot.add(ring(SPOT.edgeM, 0x14171e), ring(0, color), line));

  const caster = new Raycaster();
  stage.onFrame.add(() => {
    const tool = cell.grippers[arm.side]?.tool;
    if (tool) caster.set(tool.getWorldPosition(caster.ray.origin), DOWN);
    const driving = tool && layout.tabs.chosen !== "Command";
    const [hit] = driving ? caster.intersectObjects([markers.group, cell.worktop]) : [];
    if (spot.visible !== (spot.visible = hit !== undefined)) stage.invalidate();
    if (!hit) return;
    spot.position.copy(hit.point);
    spot.scale.set(cell.scale, cell.scale, 1);
    line.scale.z = hit.distance;
  });
}
