import "./sandbox.css";

import { Mic } from "lucide";

import { button, commandBox, controls, type Demo, h, icon, readout, row, setText, type Shell } from "../../shell";
import { handPreview, type HandStatus } from "./handPreview";
import { Mouse } from "./mouse";
import { drawSandbox } from "./picture";
import { addSpawnBar } from "./spawnBar";
import { type SandboxState, STATE } from "./state";

const TRACKING: Record<HandStatus["state"], string> = {
  off: "off",
  loading: "loading",
  tracking: "camera",
  playing: "recording",
  no_camera: "no camera",
  unavailable: "unavailable",
};
const ACTIONS = { idle: "", grab: "holding", orbit: "orbiting", spawn: "spawning" };
const HELP: Record<string, [string, string][]> = {
  Hands: [
    ["Point", "Aim; rest on an object to select it"],
    ["Pinch an object", "Grab and move it"],
    ["… nearer or further", "Push or pull it"],
    ["… twist", "Turn it"],
    ["… spread the other hand", "Scale it"],
    ["… let go while moving", "Throw it"],
    ["Pinch empty space", "Orbit; nearer or further zooms"],
    ["Pinch a tile", "Spawn its shape"],
  ],
  "Say or type": [
    ["create, make, add, spawn", "then a colour if you like, and a shape"],
    ["Colours", "red, blue, green, yellow, orange, purple, white, gray"],
    ["Shapes", "cube or box, sphere, cylinder, pyramid"],
    ["delete, remove", "The selected object"],
    ["clear all", "Every object"],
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

function addStatus(shell: Shell): void {
  const lines = ["Tracking", "Gesture", "Objects", "Selected"].map((label) => readout(label));
  const [tracking, gesture, objects, selected] = lines;
  const remove = button("Delete", () => say(shell, "delete"));
  const clear = button("Clear all", () => say(shell, "clear all"));
  const elements = lines.map(({ element }) => element);
  shell.layout.panel({ title: "Status", dock: "left" }, ...elements, controls(row(remove, clear)));
  shell.layout.shortcut("Delete", "Delete the selected object", () => say(shell, "delete"));
  shell.bridge.subscribe<HandStatus>("hands/status", ({ state, hands }) => {
    const live = state === "tracking" || state === "playing";
    tracking!.set(TRACKING[state] + (live ? `, ${hands} ${hands === 1 ? "hand" : "hands"}` : ""));
  });
  shell.bridge.subscribe<SandboxState>(STATE, (state) => {
    const action = ACTIONS[state.mode];
    gesture!.set(state.gesture === "none" ? action || "none" : state.gesture + (action && `, ${action}`));
    objects!.set(`${state.objects} of ${state.object_limit}`);
    selected!.set(state.selected ?? "nothing");
    remove.disabled = !state.selected;
    clear.disabled = state.objects === 0;
  });
}

function addVoice(shell: Shell): void {
  const message = h("span", { role: "status", "aria-label": "Microphone" });
  const microphone = h("p", { class: "sandbox-microphone muted" }, icon(Mic), message);
  const [heard, outcome] = [h("q", { hidden: true }), h("span")];
  const last = h("p", { class: "sandbox-answer", role: "status", "aria-label": "Last command" }, heard, outcome);
  const box = commandBox("Command", "create a red cube", (text) => say(shell, text));
  shell.layout.panel({ title: "Voice", dock: "left" }, microphone, last, controls(box));
  shell.bridge.subscribe<{ state: string; message: string }>("voice/status", (status) => {
    microphone.classList.toggle("good", status.state === "listening");
    setText(
      message,
      status.message.replace(/^./, (first) => first.toUpperCase()),
    );
  });
  shell.bridge.subscribe<{ text: string; ok: boolean; message: string }>("sandbox/answers", (answer) => {
    heard.hidden = false;
    setText(heard, answer.text);
    setText(outcome, answer.message);
    outcome.className = answer.ok ? "good" : "bad";
  });
}

function addHelp({ layout }: Shell): void {
  const sections = Object.entries(HELP).flatMap(([title, rows]) => [
    h("h3", {}, title),
    h("dl", {}, ...rows.flatMap(([what, does]) => [h("dt", {}, what), h("dd", {}, does)])),
  ]);
  layout.panel({ title: "Help", dock: "right", collapsed: true }, h("div", { class: "sandbox-help" }, ...sections));
}

export default {
  title: "Sandbox",
  marginMs: 8,
  mount(shell) {
    document.body.classList.add("sandbox");
    addSpawnBar(shell, new Mouse(shell));
    drawSandbox(shell);
    addStatus(shell);
    addVoice(shell);
    addHelp(shell);
    shell.layout.panel({ title: "Hands", dock: "right" }, handPreview(shell));
  },
} satisfies Demo;
