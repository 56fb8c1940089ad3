import { h, isTaken, type JointState, setText, type Shell } from "../../shell";
import { degrees } from "./documents";

const REPEAT_MS = 50;
const READOUT_MS = 100;

/** The axis, its label, and for each way the key and the word. The first way is the positive one. */
const AXES = [
  ["base", "Base", ["A", "left"], ["D", "right"]],
  ["shoulder", "Shoulder", ["W", "forward"], ["S", "back"]],
  ["elbow", "Elbow", ["F", "down"], ["R", "up"]],
  ["wrist", "Wrist", ["G", "down"], ["T", "up"]],
  ["gripper", "Gripper", ["Q", "open"], ["E", "close"]],
] as const;

interface Way {
  axis: string;
  rate: number;
  element: HTMLElement;
}

/**
 * Each joint's measured angle, with a button and a key for each way.
 *
 * A jog lasts only a moment, and is sent again for as long as it is held. So a dropped connection stops the arm.
 */
export function addJogPanel(shell: Shell): void {
  const { bridge, layout } = shell;
  const byKey = new Map<string, Way>();
  const held = new Map<string | number, Way>();
  let repeating: number | undefined;

  const send = () => {
    const rates = new Map<string, number>();
    for (const { axis, rate } of new Set(held.values())) rates.set(axis, (rates.get(axis) ?? 0) + rate);
    bridge.publish("arm/jog", "sensor_msgs/msg/JointState", { name: [...rates.keys()], velocity: [...rates.values()] });
  };
  const changed = () => {
    const ways = new Set(held.values());
    for (const way of byKey.values()) way.element.setAttribute("aria-pressed", `${ways.has(way)}`);
    clearInterval(repeating);
    repeating = held.size ? window.setInterval(send, REPEAT_MS) : undefined;
    send();
  };
  const press = (by: string | number, way: Way) => shell.canControl && !held.has(by) && held.set(by, way) && changed();
  const release = (by: string | number) => held.delete(by) && changed();
  const releaseAll = () => [...held.keys()].forEach(release);

  const wayButton = (axis: string, label: string, [key, word]: readonly [string, string], rate: number) => {
    const attributes = { type: "button", class: "button needs-control", "aria-label": `${label} ${word}` };
    const element = h("button", attributes, word, h("span", { class: "muted" }, key));
    const way = { axis, rate, element };
    byKey.set(`Key${key}`, way);
    element.onpointerdown = ({ pointerId, button }) => {
      if (button !== 0) return;
      element.setPointerCapture(pointerId);
      press(pointerId, way);
    };
    element.onlostpointercapture = ({ pointerId }) => release(pointerId);
    element.oncontextmenu = (event) => event.preventDefault();
    element.onkeydown = ({ code }) => void ((code === "Space" || code === "Enter") && press(code, way));
    return element;
  };

  const angles = new Map<string, HTMLElement>();
  const grid = h("div", { class: "arm-joints small" });
  for (const [axis, label, positive, negative] of AXES) {
    angles.set(axis, h("span", { class: "value", "data-readout": label }, "–"));
    const ways = [wayButton(axis, label, positive, 1), wayButton(axis, label, negative, -1)];
    grid.append(h("span", { class: "muted" }, label), angles.get(axis)!, ...ways);
    layout.describeKeys(`${positive[0]} and ${negative[0]}`, `${label} ${positive[1]} and ${negative[1]}, while held`);
  }
  layout.panel({ title: "Joints" }, grid);

  addEventListener("keydown", (event) => {
    const way = byKey.get(event.code);
    if (way && !event.repeat && !isTaken(event)) press(event.code, way);
    // On a Mac, no key that is down with Command reports its release.
    if (event.metaKey) releaseAll();
  });
  addEventListener("keyup", ({ code }) => release(code));
  layout.onKeysLost.add(releaseAll);
  bridge.onDisconnect.add(releaseAll);

  let newest: JointState | undefined;
  bridge.subscribe<JointState>("joint_states", (state) => (newest = state));
  setInterval(() => {
    const angle = (joint: string) => newest?.position[newest.name.indexOf(joint)];
    for (const [axis, element] of angles) {
      const rad = axis === "gripper" ? (angle("left_finger")! - angle("right_finger")!) / 2 : angle(axis);
      if (Number.isFinite(rad)) setText(element, degrees(rad!));
    }
  }, READOUT_MS);
}
