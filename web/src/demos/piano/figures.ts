import type { PhysicsState, TimingFigures } from "../../documents.gen";
import { h, minutes, readout, setText, type Shell } from "../../shell";
import type { Recital } from "./recital";

const FAULTS = [
  ["missed", "Missed"],
  ["late", "Late"],
  ["extra", "Extra"],
  ["wrong_pitch", "Wrong pitch"],
  ["repeat_failures", "Failed repeats"],
  ["stuck", "Stuck"],
  ["dropped", "Dropped"],
] as const;
const SECTIONS = [
  ["melody", "Melody"],
  ["repeated_notes", "Repeated notes"],
  ["final_chord", "Final chord"],
] as const;

const milliseconds = (value: number | null | undefined) => (value == null ? "–" : `${value.toFixed(1)} ms`);
const played = ({ notes }: TimingFigures) => `${notes.played} / ${notes.target}`;

function tile(label: string): [HTMLElement, HTMLElement] {
  const value = h("strong", { class: "value", "data-readout": label }, "–");
  return [h("div", {}, value, h("span", { class: "muted" }, label)), value];
}

/** What the counts cover: each seek, restart or change of tempo begins them again. */
function scopeOf({ plan, transport, measured }: Recital): string {
  if (!plan || !transport) return "";
  const partial = plan.from_s > plan.start_s;
  if (!measured) {
    const place = partial ? `at ${minutes(transport.position_s)}` : "at the start";
    return transport.state === "paused" ? `Play moves the hands, and starts a new count ${place}.` : "No count yet.";
  }
  const unchecked = measured.unchecked_notes ? ` ${measured.unchecked_notes} notes went unchecked.` : "";
  return `${partial ? `New count since ${minutes(plan.from_s)}.` : "Counted from the start."}${unchecked}`;
}

/** What diagnostics measured of the latest take, and of all together. The page computes none of it. */
export function addFiguresPanel({ bridge, layout }: Shell, recital: Recital, soundOffset: HTMLElement): void {
  const [[notesTile, notes], [onsetTile, onset]] = [tile("Notes played"), tile("Onset error, p95")];
  const faults = FAULTS.map(([key, label]) => ({ key, ...readout(label) }));
  const sections = SECTIONS.map(([key, label]) => ({ key, ...readout(label) }));
  const [spread, pace] = [readout("Chord spread"), readout("Simulation speed")];
  const scope = h("p", { class: "piano-scope muted", "data-readout": "Counting" });
  const total = readout("All passes");
  total.element.hidden = true;
  const addedPedal = readout("Added pedal presses");
  addedPedal.element.hidden = true;
  const group = (...elements: HTMLElement[]) => h("div", { class: "piano-group" }, ...elements);
  const sectionGroup = group(...sections.map(({ element }) => element));
  sectionGroup.hidden = true;
  layout.panel(
    { title: "Measured" },
    h("div", { class: "piano-tiles" }, notesTile, onsetTile),
    scope,
    group(...faults.map(({ element }) => element), addedPedal.element, total.element),
    sectionGroup,
    group(spread.element, soundOffset, pace.element),
  );

  const show = () => {
    const { measured: report, report: all } = recital;
    setText(scope, scopeOf(recital));
    const counts = ({ notes }: TimingFigures) => `${notes.target} ${notes.extra}`;
    total.element.hidden = !all || counts(all) === (report ? counts(report) : "0 0");
    if (all) total.set(`${played(all)}${all.notes.extra ? `, ${all.notes.extra} extra` : ""}`);
    setText(notes, report ? played(report) : "–");
    setText(onset, milliseconds(report?.onset_error_ms?.p95));
    addedPedal.element.hidden = !report?.added_pedal_presses;
    addedPedal.set(`${report?.added_pedal_presses ?? 0}`);
    spread.set(milliseconds(report?.chord_spread_ms));
    for (const fault of faults) {
      fault.set(`${report?.notes[fault.key] ?? "–"}`);
      fault.element.classList.toggle("bad", Boolean(report?.notes[fault.key]));
      fault.element.hidden = fault.key === "late" && !recital.transport?.live;
    }
    sectionGroup.hidden = !sections.some(({ key }) => report?.sections?.[key]);
    for (const section of sections) {
      const figures = report?.sections?.[section.key];
      section.set(figures?.notes.target ? `${played(figures)} · ${milliseconds(figures.onset_error_ms?.p95)}` : "–");
    }
  };
  for (const signal of [recital.onReport, recital.onTransport, recital.onPlan]) signal.add(show);
  bridge.subscribe<PhysicsState>("physics/state", (state) => {
    pace.set(
      state.paused ? "paused" : `${state.real_time_factor.toFixed(2)}×${state.overloaded ? ", overloaded" : ""}`,
    );
  });
}
