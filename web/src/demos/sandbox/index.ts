import "./sandbox.css";

import { Eraser, Focus, Trash2, Undo2 } from "lucide";

import { microphone } from "../../capture/microphone";
import type { HandTrackerStatus, SandboxAnswer } from "../../documents.gen";
import { button, capital, commandBox, controls, type Demo, h, readout, row, setText, type Shell } from "../../shell";
import { addFloor } from "./floor";
import { handPreview } from "./handPreview";
import { Mouse } from "./mouse";
import { Names } from "./names";
import { addPointer } from "./pointer";
import { Screen } from "./screen";
import { addSelection } from "./selection";
import { addSpawnBar } from "./spawnBar";
import { type SandboxState, STATE } from "./state";

const TRACKING: Record<HandTrackerStatus["state"], string> = {
  off: "off",
  loading: "loading",
  tracking: "camera",
  playing: "recording",
  no_camera: "no camera",
  unavailable: "unavailable",
};
const ACTIONS = { idle: "", grab: "holding", orbit: "orbiting", spawn: "adding a shape" };
const GESTURES = { none: "none", point: "pointing", pinch: "pinching" };
const HELP: Record<string, [string, string][]> = {
  Hands: [
    ["Point", "Aim; rest on an object to select it"],
    ["Pinch an object", "Grab and move it"],
    ["… nearer or further", "Push or pull it"],
    ["… twist", "Turn it"],
    ["… spread the other hand", "Scale it"],
    ["… let go while moving", "Throw it"],
    ["Pinch empty space", "Orbit; nearer or further zooms"],
    ["Pinch a tile", "Add its shape"],
  ],
  "Say or type": [
    ["create, make, add, spawn", "then a colour if you like, and a shape"],
    ["Colours", "red, blue, green, yellow, orange, purple, white, gray"],
    ["Shapes", "cube or box, sphere, cylinder, pyramid"],
    ["delete, remove", "The selected object"],
    ["clear all", "Every object"],
    ["undo", "Take back the last of those"],
    ["reset the view", "Look at the floor as at the start"],
  ],
  "Mouse and touch": [
    ["Drag", "Move or throw an object, or orbit"],
    ["Wheel", "Zoom; while holding, push or pull"],
    ["Shift or Ctrl + wheel", "Turn or scale what you hold"],
    ["Two fingers", "Zoom; while holding, turn and scale"],
    ["A third finger", "Slide up to push what you hold, down to pull"],
    ["Click the floor", "Choose where typed objects appear"],
  ],
};

function say({ bridge }: Shell, text: string): void {
  bridge.publish("voice/transcript", "std_msgs/msg/String", { data: text });
}

function addStatus({ bridge, layout, markers }: Shell, names: Names): void {
  const lines = ["Tracking", "Gesture", "Objects", "Selected"].map((label) => readout(label));
  const [tracking, gesture, objects, selected] = lines;
  layout.panel({ title: "Status", tab: "Controls" }, ...lines.map(({ element }) => element));
  bridge.subscribe<HandTrackerStatus>("hands/status", ({ state, hands }) => {
    const live = state === "tracking" || state === "playing";
    tracking!.set(TRACKING[state] + (live ? `, ${hands} ${hands === 1 ? "hand" : "hands"}` : ""));
  });
  let name: string | null = null;
  const showSelected = () => selected!.set(name ? names.of(name) : "nothing");
  markers.onAdd.add(showSelected);
  bridge.subscribe<SandboxState>(STATE, (state) => {
    gesture!.set(ACTIONS[state.mode] || GESTURES[state.gesture]);
    objects!.set(`${state.objects} of ${state.object_limit}`);
    name = state.selected;
    showSelected();
  });
}

/** Each says its word, as the user could. */
function editButtons(shell: Shell, names: Names): HTMLElement[] {
  const undo = button("Undo", () => say(shell, "undo"), { icon: Undo2 });
  const remove = button("Delete", () => say(shell, "delete"), { icon: Trash2 });
  const clear = button("Clear all", () => say(shell, "clear all"), { icon: Eraser });
  const view = button("Reset the view", () => say(shell, "reset the view"), { icon: Focus, compact: true });
  undo.disabled = remove.disabled = clear.disabled = true;
  if (shell.canControl) {
    shell.layout.shortcut("Delete", "Delete the selected object", () => remove.click());
    shell.layout.shortcut("Ctrl+z", "Undo", () => undo.click());
  }
  shell.bridge.subscribe<SandboxState>(STATE, (state) => {
    undo.disabled = !state.undo;
    undo.title = state.undo ? `Undo: ${names.inSentence(state.undo)}` : "";
    remove.disabled = !state.selected;
    clear.disabled = state.objects === 0;
  });
  return [undo, remove, clear, view];
}

function addCommands(shell: Shell, names: Names): void {
  const [heard, outcome] = [h("q", { hidden: true }), h("span")];
  const last = h("p", { class: "sandbox-answer result", role: "status", "aria-label": "Last command" }, heard, outcome);
  const box = commandBox("Command", "create a red cube", (text) => say(shell, text));
  shell.layout.foot("Command", row(last, controls(row(...editButtons(shell, names)))), controls(box));
  shell.bridge.subscribe<SandboxAnswer>("sandbox/answers", (answer) => {
    heard.hidden = false;
    setText(heard, answer.text);
    setText(outcome, capital(answer.ok ? names.inSentence(answer.message) : answer.message));
    outcome.className = answer.ok ? "good" : "bad";
    if (!answer.ok) box.offer(answer.text);
  });
}

/** What to do first, on an empty floor. */
function addInvitation(shell: Shell): void {
  const text = shell.canControl ? "Pick a shape above, or say or type “make a red cube”." : "The floor is empty.";
  const invitation = h("p", { class: "sandbox-invitation", hidden: true }, text);
  shell.layout.overlay.append(invitation);
  shell.bridge.subscribe<SandboxState>(STATE, ({ objects, gesture }) => {
    invitation.hidden = objects > 0 || gesture !== "none";
  });
}

function addHelp({ layout }: Shell): void {
  const sections = Object.entries(HELP).flatMap(([title, rows]) => [
    h("h3", {}, title),
    h("dl", { class: "terms small" }, ...rows.flatMap(([what, does]) => [h("dt", {}, what), h("dd", {}, does)])),
  ]);
  layout.panel({ title: "Help", control: true }, ...sections).classList.add("sandbox-help");
}

export default {
  title: "Sandbox",
  marginMs: 8,
  mount(shell) {
    document.body.classList.add("sandbox");
    const [screen, names] = [new Screen(shell), new Names(shell)];
    addFloor(shell);
    addSpawnBar(shell, new Mouse(shell, screen));
    addInvitation(shell);
    addPointer(shell);
    addSelection(shell, names);
    shell.layout.panel({ title: "Hands", tab: "Controls" }, handPreview(shell));
    shell.layout.panel({ title: "Voice", tab: "Controls" }, microphone(shell));
    addStatus(shell, names);
    addHelp(shell);
    addCommands(shell, names);
  },
} satisfies Demo;
