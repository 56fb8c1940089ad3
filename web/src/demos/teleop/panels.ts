import { House, OctagonX, RotateCcw } from "lucide";

import { bound, button, controls, h, readout, row, setText, type Shell, slider, toggle } from "../../shell";
import { handPreview } from "../sandbox/handPreview";
import type { Arm, HandStatus, TeleopStatus } from "./arm";
import { TINTS } from "./ghost";

const REFRESH_MS = 100;
// The bundled recording was made for this.
const RECORDED_SCALE = 1.5;
const HOMING_MS = 60_000;
const STATES = { idle: "Holding", moving: "Moving", arrived: "At the target", limited: "As near as it can get" };
const HANDS = { absent: "Not seen", engaging: "Engaging…", engaged: "Driving", clutched: "Clutched" };

const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const percent = (share: number) => `${Math.round(100 * share)}%`;

function handText({ state, has_grip }: HandStatus): string {
  return state === "engaged" && !has_grip ? "Driving; pinch to match the grip" : HANDS[state];
}

export function addArmPanel(arm: Arm, { layout }: Shell): void {
  const name = capital(arm.side);
  const line = (label: string) => {
    const widget = readout(label);
    widget.element.querySelector("[data-readout]")?.setAttribute("data-readout", `${name} ${label.toLowerCase()}`);
    return widget;
  };
  const lines = { state: line("State"), hand: line("Hand"), at: line("Position"), off: line("Off target") };
  const gap = line("Opening");
  const reason = h("p", { class: "bad", role: "status", "data-readout": `${name} reason` });
  const grip = slider(`${name} gripper`, { min: 0, max: 1, step: 0.01, value: 1, format: percent, continuous: true });
  grip.onChange = (opening) => arm.grip(opening);
  const rows = [...Object.values(lines), gap].map(({ element }) => element);
  const body = layout.panel({ title: `${name} arm`, dock: arm.side }, ...rows, controls(grip.element), reason);
  body.parentElement?.style.setProperty("--accent", `#${TINTS[arm.side].toString(16)}`);

  setInterval(() => {
    if (!arm.measured.known) return;
    const { x, y, z } = arm.measured.position;
    lines.state.set(STATES[arm.status.state]);
    lines.hand.set(handText(arm.hand));
    lines.at.set(`${[x, y, z].map((value) => value.toFixed(3)).join(", ")} m`);
    lines.off.set(`${(1000 * arm.errorM).toFixed(1)} mm, ${((180 / Math.PI) * arm.errorRad).toFixed(1)}°`);
    gap.set(percent(arm.measured.opening));
    grip.set(arm.status.target_gripper);
    setText(reason, arm.status.message && `${capital(arm.status.message)}.`);
    reason.hidden = !arm.status.message;
  }, REFRESH_MS);
}

/** Put the arms and the table as the recording expects them. */
async function setUpHandover(arms: Arm[], { bridge }: Shell): Promise<boolean> {
  bridge.setParameter("teleop.motion_scale", RECORDED_SCALE);
  const isHome = ({ status, errorM, measured }: Arm) =>
    status.state === "arrived" && errorM < 0.001 && measured.opening > 0.99;
  const until = async (condition: (arm: Arm) => boolean) => {
    const deadlineMs = performance.now() + HOMING_MS;
    while (!arms.every(condition) && performance.now() < deadlineMs) await new Promise((on) => setTimeout(on, 50));
    return arms.every(condition);
  };
  // A stop keeps live hands off, and clears the targets, so that the next arrival is the one at home.
  const stopped = (await bridge.call("stop")).success && (await until(({ status }) => status.target === null));
  const ready = stopped && (await bridge.call("arms/home")).success && (await until(isHome));
  if (ready) await bridge.call("scene/reset");
  else bridge.onRefusal.emit("The arms did not get home, so the recording was not played.");
  await bridge.call("teleop/clutch", { data: false });
  return ready;
}

export function addHandsPanel(arms: Arm[], shell: Shell): void {
  const { bridge, layout } = shell;
  let clutched = false;
  const setClutch = (data: boolean) => bridge.call("teleop/clutch", { data });
  const clutch = toggle("Clutch: hands move nothing", false, (on) => void setClutch(on));
  bridge.subscribe<TeleopStatus>("teleop/status", (status) => clutch.set((clutched = status.clutch)));
  const scale = slider("Motion scale", {
    min: 0.1,
    max: 4,
    step: 0.1,
    value: 1.5,
    format: (by) => `${by.toFixed(1)}×`,
  });
  layout.panel(
    { title: "Hands", dock: "left" },
    handPreview(shell, () => setUpHandover(arms, shell)),
    controls(
      h("p", { class: "muted" }, "Show a hand to take its arm. Pinch to grip. Make a fist to let go of the arm."),
      clutch.element,
      bound(bridge, "teleop.motion_scale", scale),
    ),
  );
  layout.shortcut(" ", "Press or release the clutch", () => shell.canControl && setClutch(!clutched));
}

export function addControlPanel({ bridge, layout }: Shell, ...widgets: HTMLElement[]): void {
  layout.panel(
    { title: "Mouse and keys", dock: "right", control: true },
    ...widgets,
    h("p", { class: "muted" }, "Drag a handle, or hold W A S D and Q E. G grips. ? lists every key."),
  );
  layout.panel(
    { title: "Commands", dock: "bottom", control: true },
    row(
      button("Stop", () => bridge.call("stop"), { icon: OctagonX, kind: "danger" }),
      button("Home", () => bridge.call("arms/home"), { icon: House }),
      button("Reset blocks", () => bridge.call("scene/reset"), { icon: RotateCcw }),
    ),
  );
}
