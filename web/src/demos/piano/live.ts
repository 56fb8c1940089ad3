import { Cable } from "lucide";

import { button, h, isTyping, setText, type Shell, toggle } from "../../shell";
import { pitchName } from "./notation";
import type { Recital } from "./recital";
import type { Sound } from "./sound";

const [NOTE_OFF, NOTE_ON, CONTROL, SUSTAIN, SENSING, RESET] = [0x80, 0x90, 0xb0, 64, 0xfe, 0xff];
const SENSING_MS = 400;
// By their places, so that the two rows are a piano's on any layout.
const SEMITONES = [..."AWSEDFTGYHUJKOLP"].map((letter) => `Key${letter}`).concat("Semicolon");
const STEPS: Record<string, [number, number] | undefined> = {
  KeyZ: [-12, 0],
  KeyX: [12, 0],
  KeyC: [0, -16],
  KeyV: [0, 16],
};

type Send = (source: string, bytes: Iterable<number>, atMs?: number) => void;

/** The computer's keys as a keyboard, for as long as `isLive`. Returns the line that explains them. */
function computerKeys(shell: Shell, recital: Recital, send: Send, isLive: () => boolean): HTMLElement {
  const help = h("p", { class: "piano-scope muted", "data-readout": "Keys" });
  const held = new Map<string, number[]>();
  let [lowest, velocity] = [60, 80];
  const explain = () => {
    const first = pitchName(lowest + (recital.plan?.transpose ?? 0));
    setText(help, `A to L play from ${first}, at velocity ${velocity}. Z X: octave. C V: force. Space: pedal.`);
  };
  recital.onPlan.add(explain);
  const release = (code: string, atMs?: number) => {
    const bytes = held.get(code);
    if (held.delete(code)) send("keys", bytes!, atMs);
  };
  const press = (event: KeyboardEvent) => {
    const { code, timeStamp } = event;
    const [semitone, step] = [SEMITONES.indexOf(code), STEPS[code]];
    const elsewhere = isTyping(event) || event.ctrlKey || event.metaKey || event.altKey;
    if (!isLive() || elsewhere || document.querySelector("dialog[open]")) return;
    // R lies among the black keys, and would restart the take.
    if (semitone < 0 && !step && code !== "Space" && code !== "KeyR") return;
    event.preventDefault();
    if (event.repeat || held.has(code)) return;
    if (step) {
      lowest = Math.min(Math.max(lowest + step[0], 24), 96);
      velocity = Math.min(Math.max(velocity + step[1], 16), 112);
      explain();
    } else if (code === "Space") {
      held.set(code, [CONTROL, SUSTAIN, 0]);
      send("keys", [CONTROL, SUSTAIN, 127], timeStamp);
    } else if (semitone >= 0) {
      held.set(code, [NOTE_OFF, lowest + semitone, 0]);
      send("keys", [NOTE_ON, lowest + semitone, velocity], timeStamp);
    }
  };
  const releaseAll = () => [...held.keys()].forEach((code) => release(code));
  addEventListener("keydown", press, true);
  // A Mac sends no keyup for a key that was let go while ⌘ was down.
  addEventListener(
    "keyup",
    (event) => (event.key === "Meta" ? releaseAll() : release(event.code, event.timeStamp)),
    true,
  );
  addEventListener("blur", releaseAll);
  shell.layout.describeKeys("A W S E D …", "Notes, while playing live");
  explain();
  return help;
}

/** Every MIDI keyboard on the viewer's computer, also one that is plugged in later. */
function midiKeyboards(shell: Shell, send: Send, sources: Set<string>): HTMLElement {
  const status = h("p", { class: "piano-scope muted", "data-readout": "MIDI keyboards", hidden: true });
  const follow = (access: MIDIAccess) => {
    const inputs: MIDIInput[] = [];
    access.inputs.forEach((input) => input.state === "connected" && inputs.push(input));
    for (const source of sources) {
      if (source !== "keys" && !inputs.some(({ id }) => id === source) && sources.delete(source)) send(source, [RESET]);
    }
    for (const input of inputs) {
      sources.add(input.id);
      // A keyboard's clock and its aftertouch would use up the bridge's allowance of messages.
      input.onmidimessage = ({ data, timeStamp }) => {
        const [kind, number = 0] = [(data?.[0] ?? 0) & 0xf0, data?.[1]];
        const pedal = kind === CONTROL && (number === SUSTAIN || number >= 120);
        if (kind === NOTE_ON || kind === NOTE_OFF || pedal) send(input.id, data!, timeStamp);
      };
    }
    setText(status, inputs.map(({ name }) => name).join(", ") || "No MIDI keyboard is plugged in.");
    status.hidden = false;
    connect.hidden = true;
  };
  const ask = async () => {
    try {
      const access = await navigator.requestMIDIAccess();
      access.onstatechange = () => follow(access);
      follow(access);
    } catch (error) {
      const cause = "requestMIDIAccess" in navigator ? (error as Error).message : "it has no Web MIDI at this address";
      shell.layout.toast(`This browser cannot use a MIDI keyboard: ${cause}`, "error");
    }
  };
  const connect = button("Use a MIDI keyboard", ask, { icon: Cable });
  return h("div", { class: "stack" }, connect, status);
}

/** The switch that makes the hands copy a keyboard, and the keyboards that this page can offer. */
export function liveControls(shell: Shell, recital: Recital, sound: Sound): HTMLElement {
  const { bridge } = shell;
  const [page, sources] = [Math.random().toString(36).slice(2), new Set(["keys"])];
  const isLive = () => shell.canControl && Boolean(recital.transport?.live);
  const send: Send = (source, bytes, atMs = performance.now()) => {
    if (!isLive()) return;
    const stamp = { sec: Math.floor(atMs / 1000), nanosec: Math.floor((atMs % 1000) * 1e6) };
    const header = { stamp, frame_id: `page ${page} ${source}` };
    bridge.publish("piano/midi_in", "sensor_msgs/msg/Joy", { header, buttons: [...bytes] });
  };
  // Should this page vanish with keys down, the planner misses these and lets go.
  setInterval(() => sources.forEach((source) => send(source, [SENSING])), SENSING_MS);
  addEventListener("pagehide", () => sources.forEach((source) => send(source, [RESET])));

  const live = toggle("Play live", false, (on) => {
    sound.welcome();
    bridge.setParameter("piano_planner.live", on);
  });
  const keyboards = [computerKeys(shell, recital, send, isLive), midiKeyboards(shell, send, sources)];
  const details = h("div", { class: "stack", hidden: true }, ...keyboards);
  recital.onTransport.add(() => {
    live.set(isLive());
    details.hidden = !isLive();
  });
  return h("div", { class: "stack" }, live.element, details);
}
