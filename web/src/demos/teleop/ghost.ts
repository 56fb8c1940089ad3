import { BufferGeometry, Group, Line, LineBasicMaterial, Mesh, MeshBasicMaterial, Vector3 } from "three";
import type { URDFJoint, URDFRobot } from "urdf-loader";

import type { Shell } from "../../shell";
import type { Arm, Side } from "./arm";

export const TINTS: Record<Side, number> = { left: 0x6cb8ff, right: 0xffb066 };
const LIMITED = 0xff5548;
// Closer than this, a ghost would only shimmer on the gripper.
const APART = { metres: 0.002, radians: 0.02 };

/** A see-through gripper at the arm's target, tied by a line to where the gripper is drawn. */
export function addGhost(arm: Arm, { robot, stage }: Shell): void {
  const material = new MeshBasicMaterial({ transparent: true, opacity: 0.38, depthWrite: false });
  const ghost = Object.assign(new Group(), { name: `${arm.side}_ghost`, visible: false });
  const ends = new BufferGeometry().setFromPoints([new Vector3(), new Vector3()]);
  const line = new Line(ends, new LineBasicMaterial({ transparent: true, opacity: 0.7 }));
  Object.assign(line, { frustumCulled: false, visible: false });
  arm.target.add(ghost);
  stage.scene.add(line);
  let fingers: { part: Group; joint: URDFJoint }[] = [];
  let look = "";

  const copyOf = (model: URDFRobot, link: string) => {
    const part = new Group();
    for (const child of model.links[`${arm.side}_${link}`]?.children ?? []) {
      if (child instanceof Mesh) part.add(new Mesh((child as Mesh).geometry, material));
    }
    ghost.add(part);
    return part;
  };
  robot.onLoad.add((model) => {
    ghost.clear();
    copyOf(model, "gripper").position.sub(model.joints[`${arm.side}_tool_mount`]?.position ?? new Vector3());
    fingers = ["finger_a", "finger_b"].flatMap((name) => {
      const joint = model.joints[`${arm.side}_${name}`];
      return joint ? [{ part: copyOf(model, name), joint }] : [];
    });
  });

  arm.onChange.add(() => {
    const { state, target_gripper: opening } = arm.status;
    ghost.visible = line.visible = arm.errorM > APART.metres || arm.errorRad > APART.radians;
    const color = state === "limited" ? LIMITED : TINTS[arm.side];
    if (look === (look = `${ghost.visible} ${color} ${ghost.visible && opening}`)) return;
    material.color.set(color);
    line.material.color.set(color);
    for (const { part, joint } of fingers) part.position.copy(joint.axis).multiplyScalar(opening * joint.limit.upper);
    stage.invalidate();
  });
  stage.onFrame.add(() => {
    const tool = robot.model?.links[`${arm.side}_tool`];
    if (tool && line.visible) ends.setFromPoints([tool.getWorldPosition(new Vector3()), arm.target.position]);
  });
}
