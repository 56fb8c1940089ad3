import { MathUtils } from "three";

import { fixed, h, type JointState, readout, type Shell, type Widget } from "../shell";

const REFRESH_MS = 100;

/** Each joint's measured position, over a bar that runs between its limits. */
export class JointReadouts {
  readonly #shell: Shell;
  readonly #none = h("p", { class: "muted" }, "No joint has been reported yet.");
  readonly #body: HTMLElement;
  readonly #rows = new Map<string, { line: Widget<string>; position: number }>();

  constructor(shell: Shell) {
    this.#shell = shell;
    this.#body = shell.layout.panel({ title: "Joints" }, this.#none);
    setInterval(() => this.#show(), REFRESH_MS);
  }

  /** Returns whether it names a joint for the first time. */
  add({ name: names, position: positions }: JointState): boolean {
    const known = this.#rows.size;
    names.forEach((name, index) => {
      const line = this.#rows.get(name)?.line ?? readout(name);
      if (!this.#rows.has(name)) this.#body.appendChild(line.element).classList.add("plain-joint");
      this.#rows.set(name, { line, position: positions[index] ?? NaN });
    });
    this.#none.hidden = this.#rows.size > 0;
    return this.#rows.size > known;
  }

  #show(): void {
    for (const [name, { line, position }] of this.#rows) {
      const joint = this.#shell.robot.model?.joints[name];
      // Only the URDF says whether a joint turns or slides.
      if (!Number.isFinite(position)) line.set("–");
      else if (!joint?.limit) line.set(fixed(position, 3));
      else if (joint.jointType === "prismatic") line.set(`${fixed(1000 * position, 1)} mm`);
      else line.set(`${fixed(MathUtils.radToDeg(position), 1)}°`);
      const { lower = 0, upper = 0 } = joint?.limit ?? {};
      const share = MathUtils.clamp((position - lower) / (upper - lower), 0, 1);
      if (line.element.classList.toggle("limited", upper > lower))
        line.element.style.setProperty("--share", `${share}`);
    }
  }
}
