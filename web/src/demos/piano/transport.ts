import { Pause, Play, Repeat, SkipBack } from "lucide";

import {
  bound,
  button,
  capital,
  choice,
  h,
  minutes,
  progress,
  relabel,
  setText,
  type Shell,
  slider,
} from "../../shell";
import type { Recital } from "./recital";
import type { Sound } from "./sound";

const SPEEDS: [number, string][] = [
  [0.1, "0.1×"],
  [0.25, "¼×"],
  [0.5, "½×"],
  [1, "1×"],
];
const SEEK_STEP_S = 5;

function loopButton({ bridge }: Shell): HTMLButtonElement {
  let looping = false;
  const flip = () => bridge.setParameter("piano_planner.loop", !looping);
  const loop = button("Loop", flip, { icon: Repeat, compact: true });
  bridge.watchParameter<boolean>("piano_planner.loop", (on) => loop.setAttribute("aria-pressed", `${(looping = on)}`));
  return loop;
}

/** The position in the piece, which seeks when moved. */
function scrubber(shell: Shell, recital: Recital): HTMLElement {
  const lengthS = () => recital.transport?.end_s ?? 0;
  const seek = (timeS: number) =>
    shell.bridge.setParameter("piano_planner.position_s", Math.min(Math.max(timeS, 0), lengthS()));
  const format = (share: number) => `${minutes(share * lengthS())} / ${minutes(lengthS())}`;
  const position = slider("Position", { min: 0, max: 1, step: 0.001, value: 0, format }, (share) =>
    seek(share * lengthS()),
  );
  let [positionS, shown] = [0, ""];
  shell.stage.onFrame.add((clockS) => {
    positionS = recital.positionAt(clockS);
    const share = positionS / (lengthS() || 1);
    const look = `${share.toFixed(3)} ${format(share)}`;
    if (look !== shown) position.set(share);
    shown = look;
  });
  position.element.classList.add("piano-scrubber", "needs-control");
  if (shell.canControl) {
    shell.layout.shortcut("ArrowLeft", `Back ${SEEK_STEP_S} seconds`, () => seek(positionS - SEEK_STEP_S));
    shell.layout.shortcut("ArrowRight", `Forward ${SEEK_STEP_S} seconds`, () => seek(positionS + SEEK_STEP_S));
  }
  return position.element;
}

/** Play, pause, restart, loop, seek and slow motion, with the piece's name and the planner's progress. */
export function transportBar(shell: Shell, recital: Recital, sound: Sound): HTMLElement {
  const { bridge, layout } = shell;
  const start = (service: string) => {
    sound.welcome();
    return bridge.call(service);
  };
  const playOrPause = () => (recital.transport?.state === "playing" ? bridge.call("piano/pause") : start("piano/play"));
  const play = button("Play", playOrPause, { icon: Play, compact: true, kind: "primary" });
  const restart = button("Restart", () => start("piano/restart"), { icon: SkipBack, compact: true });
  const loop = loopButton(shell);
  if (shell.canControl) {
    layout.shortcut(" ", "Play or pause", playOrPause);
    layout.shortcut("r", "Restart", () => restart.click());
    layout.shortcut("l", "Loop", () => loop.click());
  }
  layout.shortcut("m", "Sound on or off", () => sound.toggle());

  const line = (name: string) => h("span", { "data-readout": name });
  const [title, state, result] = [line("Piece"), line("State"), line("Result")];
  const planned = progress("Planning");
  const cancel = button("Cancel", () => bridge.call("piano/cancel"));
  cancel.classList.add("needs-control");
  const planning = h("div", { class: "piano-planning", hidden: true }, planned.element, cancel);
  const position = scrubber(shell, recital);
  const show = () => {
    const { transport } = recital;
    if (!transport) return;
    const playing = transport.state === "playing";
    relabel(play, playing ? "Pause" : "Play", { icon: playing ? Pause : Play, compact: true });
    setText(title, (title.title = transport.name));
    const doing = playing && transport.live ? (recital.take ? "listening" : "getting ready") : transport.state;
    position.style.visibility = transport.live ? "hidden" : "";
    const held = playing && shell.replay?.paused;
    const words =
      held || (shell.replay && doing === "waiting") ? "paused" : transport.inspecting === null ? doing : "inspecting";
    // A recording holds what the planner waited for as the graph came up.
    setText(state, transport.state === "waiting" && !shell.replay ? transport.message : capital(words));
    const notes = recital.measured?.notes;
    setText(result, notes?.target ? ` · ${notes.played} of ${notes.target} notes` : "");
    planning.hidden = transport.state !== "planning";
    planned.set(transport.progress ?? undefined);
    layout.state("planner", ["paused", "finished"].includes(transport.state) ? transport.message : undefined);
  };
  for (const signal of [recital.onTransport, recital.onReport, recital.onPlan]) signal.add(show);
  shell.replay?.onChange.add(show);

  const speed = bound(bridge, "physics_sim.time_scale", choice("Slow motion", SPEEDS));
  speed.classList.add("needs-control");
  return h(
    "div",
    { class: "piano-transport" },
    h("div", { class: "piano-buttons needs-control" }, restart, play, loop),
    h("div", { class: "piano-title" }, title, h("span", { class: "muted" }, state, result)),
    h("div", { class: "piano-middle" }, position, planning),
    speed,
    sound.button,
  );
}
