import { Box3, Vector3 } from "three";
import type { URDFRobot } from "urdf-loader";

import type { SceneStatus } from "../../documents.gen";
import { cornersOf, fadingFloor, framing, type Shell } from "../../shell";
import { type Cell, SIDES } from "./cell";

// For arms of the built-in size: room above them at home, and beyond a ring for its arrows.
const HEADROOM_M = 0.04;
const ARROW_M = 0.045;
const SETTLE_S = 0.05;

/** Points around the robot and its handles. */
function outline(model: URDFRobot, cell: Cell): Vector3[] {
  const handles = SIDES.flatMap((side) => {
    const centre = cell.grippers[side]?.tool.getWorldPosition(new Vector3());
    return centre
      ? [-1, 1].map((way) => new Vector3(0, way * (cell.ringM(side) + ARROW_M * cell.scale), 0).add(centre))
      : [];
  });
  return [...cornersOf(model), ...handles];
}

/** The floor, the light, and cameras that are filled by whatever arms and objects stand on the table. */
export function setStage(cell: Cell, { bridge, markers, robot, stage }: Shell): void {
  const floor = fadingFloor(3.5, 0x2a303b);
  const { worktop } = cell;
  stage.scene.add(floor, worktop);
  // Until there is a robot to frame, the objects would hang in the air.
  stage.scene.visible = false;
  let [posed, stale] = [false, true];
  bridge.subscribe("joint_states", () => (posed = true));
  for (const signal of [cell.onChange, markers.onShape]) signal.add(() => (stale = true));
  // The picture runs a little behind the news that the objects were set out anew.
  let setOutS = Infinity;
  bridge.subscribe<SceneStatus>("scene/status", ({ time_s }) => (setOutS = time_s ?? Infinity));

  stage.onFrame.add((simS) => {
    const { model } = robot;
    if (simS > setOutS + SETTLE_S) [stale, setOutS] = [true, Infinity];
    if (!stale || !(posed || cell.description) || !model) return;
    stale = false;
    stage.scene.visible = true;
    const table = model.links.table;
    const top = new Box3().setFromPoints(table ? cornersOf(table, (mesh) => mesh.parent === table) : [new Vector3()]);
    if (table) worktop.layOn(top);
    const onTable = (point: Vector3) => point.z > top.max.z + 1e-3;
    const points = [...cell.atHome(model, () => outline(model, cell)), ...cornersOf(markers.group)].filter(onTable);
    if (points.length === 0) return;
    const box = new Box3().setFromPoints(points);
    const middle = box.getCenter(new Vector3());
    points.push(middle.clone().setZ(box.max.z + HEADROOM_M * cell.scale));

    // From where the user's hands are, so that left is left. A lone arm seen dead ahead would hide its own elbow.
    const aside = cell.has("left") ? 0 : -0.42;
    const views = [
      { name: "Operator", pose: framing(points, [-1, aside, 0.64]) },
      { name: "Overhead", pose: framing(points, [-0.06, 0, 1]) },
      { name: "Side", pose: framing(points, [-0.45, -1, 0.4]) },
    ];
    // The user's own orbit is left alone.
    if (stage.cameras.view || stage.cameras.views.length === 0) stage.cameras.setViews(views);
    stage.light.aim(middle.toArray(), 0.75 * box.union(top).getSize(new Vector3()).length(), [-0.5, 0.45, 1]);
    floor.scale.setScalar(Math.max(cell.scale, 1));
  });
}
