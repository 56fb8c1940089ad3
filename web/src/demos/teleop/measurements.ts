import { MathUtils } from "three";

import { capital, fixed, h, readout, type Shell } from "../../shell";
import type { Arm } from "./arm";
import type { Cell } from "./cell";

const REFRESH_MS = 100;

/** Each gripper's measured pose, in numbers. */
export function addMeasurements(arms: Arm[], cell: Cell, { layout }: Shell): void {
  const body = layout.panel({ title: "Measurements", tab: "Drive", collapsed: true });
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
