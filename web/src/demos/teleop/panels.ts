import type { HandEngagement, HandTrackerStatus, SceneStatus, TeleopStatus } from "../../documents.gen";
import { bound, capital, controls, h, setText, type Shell, slider, toggle } from "../../shell";
import { handPreview } from "../sandbox/handPreview";
import { type Arm, TINTS } from "./arm";
import type { Cell } from "./cell";

const REFRESH_MS = 100;
// The bundled recording was made for this.
const RECORDED_SCALE = 1.5;
const STATES = { idle: "At rest", moving: "Moving", arrived: "At the target", limited: "As near as it can get" };
const KEYS = {
  "W A S D": "over the table",
  "Q E": "down and up",
  G: "grip or let go",

  "?": "every key",
};

const percent = (share: number) => `${Math.round(100 * share)}%`;

function handText(side: string, { state, has_grip }: HandEngagement): string {
  if (state === "engaged") return `Following your ${side} hand${has_grip ? "" : ". Pinch to match its grip"}`;
  return {
    absent: "",
    engaging: `Taking up your ${side} hand…`,
    clutched: `Clutched: your ${side} hand moves nothing`,
  }[state];
}

/** What the arm is doing, in words, and its gripper. */
function armCard(arm: Arm, cell: Cell, { layout }: Shell): HTMLElement {
  const name = capital(arm.side);
  const words = (label: string) => h("p", { "data-readout": `${name} ${label}` });
  const [title, state, reason, hand] = [h("b"), words("state"), words("reason"), words("hand")];
  reason.role = "status";
  hand.className = state.className = "muted";
  const format = (opening: number) =>
    opening > 0.99 ? "open" : opening < 0.01 ? "closed" : `${percent(opening)} open`;
  const grip = slider("Gripper", { min: 0, max: 1, step: 0.01, value: 1, format, continuous: true });
  grip.onChange = (opening) => arm.grip(opening);
  const range = Object.assign(grip.element.querySelector("input")!, { ariaLabel: `${name} gripper` });
  const head = h("div", { class: "readout" }, title, state);
  // What comes and goes stands last, so that the slider never moves under a finger.
  const card = h("div", { class: "teleop-arm" }, head, controls(grip.element), reason, hand);
  card.style.setProperty("--accent", `#${TINTS[arm.side].toString(16)}`);

  setInterval(() => {
    const { status } = arm;
    card.hidden = !cell.has(arm.side);
    setText(title, cell.has("left") ? `${name} arm` : "Arm");
    setText(state, STATES[arm.isNearest ? "arrived" : status.state]);
    setText(reason, status.message && `${capital(status.message)}.`);
    reason.className = arm.isNearest ? "muted" : "bad";
    layout.state(arm.side, arm.isBlocked && !card.offsetParent ? reason.textContent : "", "info");
    setText(hand, handText(arm.side, arm.hand));
    grip.set(status.target_gripper);
    // Following a hand, the slider would only be overruled.
    range.disabled = arm.hand.state === "engaged";
  }, REFRESH_MS);
  return card;
}

export function addDrivePanel(arms: Arm[], cell: Cell, shell: Shell, buttons: HTMLElement): void {
  const keys = Object.entries(KEYS).flatMap(([key, does]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)]);
  shell.layout.panel(
    { title: "Drive" },
    buttons,
    ...arms.map((arm) => armCard(arm, cell, shell)),
    h("dl", { class: "terms small teleop-keys needs-control" }, ...keys),
  );
}

/** Folded until hands are in use, so that whoever has no webcam is not met by its complaint. */
export function addHandsPanel(cell: Cell, shell: Shell): void {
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
  const body = layout.panel(
    { title: "With your hands", tab: "Drive", collapsed: true },
    handPreview(shell, () => bridge.setParameter("teleop.motion_scale", RECORDED_SCALE)),
    controls(
      h("p", { class: "muted" }, "Show a hand to take its arm. Pinch to grip. Make a fist to let go of the arm."),
      clutch.element,
      bound(bridge, "teleop.motion_scale", scale),
    ),
  );
  // The recording hands one of the usual blocks between the two built-in arms. On any other table it would mime.
  let usual = true;
  const offerDemo = () => {
    const fits = usual && cell.has("left") && cell.description?.builtin !== false;
    body.querySelector<HTMLElement>(".hand-demo")!.hidden = !fits;
  };
  cell.onChange.add(offerDemo);
  bridge.subscribe<SceneStatus>("scene/status", (status) => ((usual = status.usual !== false), offerDemo()));
  let inUse = false;
  bridge.subscribe<HandTrackerStatus>("hands/status", ({ state }) => {
    if (inUse !== (inUse = state === "tracking" || state === "playing") && inUse) body.closest("details")!.open = true;
  });
  if (shell.canControl) layout.shortcut(" ", "Press or release the clutch", () => setClutch(!clutched));
}
