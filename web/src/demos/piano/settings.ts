import type { BundledPieces } from "../../documents.gen";
import { bound, controls, h, type Input, type Shell, slider, toggle } from "../../shell";
import { type Edit, saveButtons, trackChooser } from "./edits";
import { liveControls } from "./live";
import { FINGERS, signed } from "./notation";
import type { Recital } from "./recital";
import type { Sound } from "./sound";
import { midiImport } from "./upload";

function pieceChooser({ bridge }: Shell, recital: Recital, sound: Sound): HTMLElement {
  const own = h("option", { value: "", disabled: true, hidden: true });
  const chooser = h("select", { "aria-label": "Bundled pieces" }, own);
  const showCurrent = () => {
    own.textContent = recital.transport?.name ?? "";
    chooser.value = recital.transport?.piece ?? "";
  };
  bridge.subscribe<BundledPieces>("piano/pieces", ({ pieces }) => {
    const groups = [...new Set(pieces.map(({ keys }) => keys))].map((size) => {
      const options = pieces
        .filter(({ keys }) => keys === size)
        .map(({ id, title, composer }) => h("option", { value: id }, composer ? `${title} · ${composer}` : title));
      return h("optgroup", { label: `${size} keys` }, ...options);
    });
    chooser.replaceChildren(own, ...groups);
    showCurrent();
  });
  recital.onTransport.add(showCurrent);
  chooser.onchange = () => {
    sound.welcome();
    bridge.setParameter("piano_planner.piece", chooser.value);
  };
  return chooser;
}

/** Tempo on a scale of octaves, so that half and double lie equally far from the file's own. */
function tempoSlider(): Input<number> {
  const tempoOf = (octaves: number) => Math.round(100 * 2 ** octaves) / 100;
  const format = (octaves: number) => `${Math.round(100 * tempoOf(octaves))}%`;
  const inner = slider("Tempo", { min: -2, max: 2, step: 0.05, value: 0, format }, (octaves) =>
    input.onChange?.(tempoOf(octaves)),
  );
  const input: Input<number> = { element: inner.element, set: (tempo) => inner.set(Math.log2(tempo)) };
  return input;
}

export function addMusicPanel(shell: Shell, recital: Recital, sound: Sound, edit: Edit): void {
  const { bridge, layout } = shell;
  const warnings = h("ul", { class: "list muted", "aria-label": "Warnings about the file", hidden: true });
  recital.onPlan.add((plan) => {
    warnings.replaceChildren(...plan.warnings.map((warning) => h("li", {}, warning)));
    warnings.hidden = plan.warnings.length === 0;
  });
  const semitones = { min: -24, max: 24, step: 1, value: 0, format: (value: number) => `${signed(value)} st` };
  layout.panel(
    { title: "Music", control: true },
    pieceChooser(shell, recital, sound),
    midiImport(shell, recital, () => sound.welcome()),
    warnings,
    trackChooser(recital, edit),
    bound(bridge, "piano_planner.tempo", tempoSlider()),
    bound(bridge, "piano_planner.transpose", slider("Transpose", semitones)),
    bound(bridge, "piano_planner.fold", toggle("Fold notes onto the keys")),
  );
  layout.panel(
    { title: "Practice", control: true },
    bound(bridge, "piano_planner.add_pedal", toggle("Add pedal at leaps")),
    liveControls(shell, recital, sound),
    ...saveButtons(shell, recital),
  );
}

/** A button for each finger, which cuts or restores its power. */
function fingerSwitches({ bridge, robot }: Shell): HTMLElement {
  const parameter = "physics_sim.disabled_fingers";
  const element = h("div", { class: "piano-fingers", role: "group", "aria-label": "Powered fingers" });
  const buttons = new Map<string, HTMLElement>();
  let disabled = new Set<string>();
  const show = () => buttons.forEach((one, name) => one.setAttribute("aria-pressed", `${!disabled.has(name)}`));
  const fingerButton = (hand: string, finger: string, index: number) => {
    const [name, label] = [`${hand}_${finger}`, `Power to the ${hand} ${finger}`];
    const flip = () => {
      if (!disabled.delete(name)) disabled.add(name);
      bridge.setParameter(parameter, [...disabled].join());
    };
    const one = h("button", { type: "button", class: hand, "aria-label": label, title: label, onclick: flip });
    one.append(`${index + 1}`);
    buttons.set(name, one);
    return one;
  };
  robot.onLoad.add(({ links }) => {
    const [left, right] = ["left", "right"].map((hand) =>
      links[`${hand}_palm`] ? FINGERS.map((finger, index) => fingerButton(hand, finger, index)) : [],
    );
    element.replaceChildren(...left!.reverse(), ...right!);
    show();
  });
  bridge.watchParameter<string>(parameter, (names) => {
    disabled = new Set(names.match(/\w+/g));
    show();
  });
  return element;
}

export function addHandsPanel(shell: Shell, ...overlay: HTMLElement[]): void {
  const motors = bound(shell.bridge, "physics_sim.actuation", toggle("Motors"));
  shell.layout.panel({ title: "Hands" }, controls(motors, fingerSwitches(shell)), ...overlay);
}
