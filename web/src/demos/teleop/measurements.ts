import { MathUtils } from "three";

import type { TaskBrief } from "../../documents.gen";
import { capital, fixed, h, type Header, type JointState, type Point, readout, seconds } from "../../shell";
import { type Shell, type Stamp, whileSeen } from "../../shell";
import type { Arm } from "./arm";
import type { Cell } from "./cell";
import { Plot } from "./plot";

const REFRESH_MS = 100;
const AXES = { x: "#ff7a70", y: "#62d6a0", z: "#6cb8ff" };

interface Setpoints {
  header: Header;
  joint_names: string[];
  points: { positions: Float64Array; time_from_start: Stamp }[];
}

type Wrench = { header: Header; wrench: { force: Point; torque: Point } };

/** A joint against its target, and what pushes on that joint's gripper against the force limit. */
function plots(arms: Arm[], cell: Cell, { bridge, robot }: Shell): HTMLElement {
  const [angle, force, torque] = [new Plot("Joint"), new Plot("Force"), new Plot("Torque")];
  const clear = () => [angle, force, torque].forEach((plot) => plot.clear());
  const joint = h("select", { "aria-label": "Plotted joint", onchange: clear });
  const jointsOf = ({ side }: Arm) => cell.description?.[side]?.joints ?? [];
  cell.onChange.add(() => {
    const { value } = joint;
    joint.replaceChildren(...arms.flatMap(jointsOf).map((name) => new Option(name, name, false, name === value)));
  });
  const slides = () => robot.model?.joints[joint.value]?.jointType === "prismatic";
  const scaled = (position: number) => (slides() ? 1000 * position : MathUtils.radToDeg(position));
  // In a task of joint control the setpoints only follow the arm, and the task gives the target.
  let given: number[] | undefined;
  bridge.subscribe<TaskBrief>("episode/brief", ({ values }) => (given = values.target_rad));

  let nowS = 0;
  const onJoints = ({ header, name, position }: JointState) => {
    nowS = seconds(header.stamp);
    if (name.includes(joint.value))
      angle.add("measured", nowS, scaled(position[name.indexOf(joint.value)]!), "#f2b45c");
    const target = given?.[jointsOf(arms.at(-1)!).indexOf(joint.value)];
    if (target !== undefined) angle.add("target", nowS, scaled(target));
  };
  const onSetpoints = ({ header, joint_names: names, points }: Setpoints) => {
    const [point, column] = [points.at(-1), names.indexOf(joint.value)];
    if (point && column >= 0 && !given)
      angle.add("target", seconds(header.stamp) + seconds(point.time_from_start), scaled(point.positions[column]!));
  };
  const onWrench = (arm: Arm, { header, wrench }: Wrench) => {
    if (!jointsOf(arm).includes(joint.value)) return;
    const [timeS, limitN] = [seconds(header.stamp), arm.status.compliance?.force_limit_n];
    for (const axis of ["x", "y", "z"] as const) {
      force.add(axis, timeS, wrench.force[axis], AXES[axis]);
      torque.add(axis, timeS, wrench.torque[axis], AXES[axis]);
    }
    if (limitN === undefined) return;
    force.add("limit", timeS, limitN);
    force.add("", timeS, -limitN);
  };

  const words = h("p", { class: "muted small" }, "What pushes on its gripper, in the tool's frame:");
  const element = h("div", { class: "stack" }, joint, angle.canvas, words, force.canvas, torque.canvas);
  whileSeen(element, () => {
    const drawing = setInterval(() => {
      angle.draw(nowS, slides() ? "mm" : "°", 2);
      force.draw(nowS, "N", 2);
      torque.draw(nowS, "N·m", 0.2);
    }, REFRESH_MS);
    return [
      () => (clearInterval(drawing), clear()),
      bridge.subscribe("joint_states", onJoints),
      bridge.subscribe("joint_setpoints", onSetpoints),
      ...arms.map((arm) => bridge.subscribe<Wrench>(`${arm.side}/wrench`, (message) => onWrench(arm, message))),
    ];
  });
  return element;
}

/** The plots, and each gripper's measured pose. */
export function addMeasurements(arms: Arm[], cell: Cell, shell: Shell): void {
  const body = shell.layout.panel(
    { title: "Plots and numbers", tab: "Drive", collapsed: true },
    plots(arms, cell, shell),
  );
  for (const arm of arms) {
    const line = (label: string) => readout(`${capital(arm.side)} ${label}`);
    const [position, error, opening] = [line("position"), line("off target"), line("opening")];
    const group = body.appendChild(h("div", { class: "small" }, position.element, error.element, opening.element));
    setInterval(() => {
      group.hidden = !cell.has(arm.side);
      if (!arm.measured.known) return;
      position.set(`${[...arm.measured.position].map((metres) => fixed(metres, 3)).join(", ")} m`);
      error.set(`${fixed(1000 * arm.errorM, 1)} mm, ${fixed(MathUtils.radToDeg(arm.errorRad), 1)}°`);
      opening.set(`${fixed(100 * arm.measured.opening, 0)}%`);
    }, REFRESH_MS);
  }
}
