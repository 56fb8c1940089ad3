import { MathUtils, Matrix4, Mesh, type Object3D, Vector3 } from "three";
import type { URDFJoint, URDFRobot } from "urdf-loader";

import type { ArmsDescription } from "../../documents.gen";
import { type Shell, Signal } from "../../shell";
import { Worktop } from "./worktop";

export type Side = "left" | "right";
export const SIDES: readonly Side[] = ["left", "right"];

// The handles' ring: this many times the open gripper's radius, within these limits for an arm of the built-in size.
const RING = { clearance: 1.22, leastM: 0.08, mostM: 0.3 };

/** An arm's gripper as it is drawn. */
export interface Gripper {
  tool: Object3D;
  /** All that moves with the tool frame, and the fingers. */
  meshes: Mesh[];
  /** How far they stand out from the tool's z axis. */
  radiusM: number;
}

function gripperAt(tool: Object3D): Gripper {
  let hand = tool;
  while ((hand.parent as URDFJoint | null)?.jointType === "fixed") hand = hand.parent!.parent!;
  hand.updateWorldMatrix(true, true);
  const meshes: Mesh[] = [];
  hand.traverse((part) => part instanceof Mesh && meshes.push(part as Mesh));
  const point = new Vector3();
  let radiusM = 0;
  for (const { geometry, matrixWorld } of meshes) {
    const toTool = new Matrix4().copy(tool.matrixWorld).invert().multiply(matrixWorld);
    const places = geometry.getAttribute("position");
    for (let index = 0; index < places.count; index++) {
      point.fromBufferAttribute(places, index).applyMatrix4(toTool);
      radiusM = Math.max(radiusM, Math.hypot(point.x, point.y));
    }
  }
  return { tool, meshes, radiusM };
}

/** Which robot is on the table, and how large it is. */
export class Cell {
  readonly onChange = new Signal();
  /** Undefined for a recording from before there was a choice of robot, which is of the two built-in arms. */
  description: ArmsDescription | undefined;
  readonly worktop = new Worktop();
  grippers: Partial<Record<Side, Gripper>> = {};

  constructor({ bridge, robot }: Shell) {
    const update = () => {
      this.grippers = {};
      for (const side of SIDES) {
        const tool = robot.model?.links[this.description?.[side]?.tool_frame ?? `${side}_tool`];
        if (tool && this.has(side)) this.grippers[side] = this.atHome(robot.model!, () => gripperAt(tool));
      }
      this.onChange.emit();
    };
    robot.onLoad.add(update);
    bridge.subscribe<ArmsDescription>("arms/description", (description) => {
      this.description = description;
      update();
    });
  }

  /** Its reach, against the built-in arms'. */
  get scale(): number {
    return this.description?.scale ?? 1;
  }

  /** The radius of a ring that stands clear of the gripper. */
  ringM(side: Side): number {
    const clearM = RING.clearance * (this.grippers[side]?.radiusM ?? 0);
    return MathUtils.clamp(clearM, this.scale * RING.leastM, this.scale * RING.mostM);
  }

  /** What `measure` gives while the model stands at home with its grippers open, whatever the robot is doing. */
  atHome<T>(model: URDFRobot, measure: () => T): T {
    const now = Object.fromEntries(Object.entries(model.joints).map(([name, { angle }]) => [name, angle]));
    for (const arm of [this.description?.left, this.description?.right]) {
      arm?.joints.forEach((name, index) => model.setJointValue(name, arm.home[index]!));
      arm?.gripper_joints.forEach((name, index) => model.setJointValue(name, arm.gripper_open[index]!));
    }
    const measured = measure();
    model.setJointValues(now);
    return measured;
  }

  has(side: Side): boolean {
    return this.description?.[side] !== null;
  }
}
