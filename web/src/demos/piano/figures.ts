import { h, readout, setText, type Shell } from "../../shell";
import type { Figures } from "./documents";
import type { Recital } from "./recital";

const FAULTS = [
  ["missed", "Missed"],
  ["extra", "Extra"],
  ["wrong_pitch", "Wrong pitch"],
  ["repeat_failures", "Failed repeats"],
  ["stuck", "Stuck"],
  ["dropped", "Dropped"],
] as const;
const SECTIONS = { melody: "Melody", repeated_notes: "Repeated notes", final_chord: "Final chord" };

const milliseconds = (value: number | null | undefined) => (value == null ? "–" : `${value.toFixed(1)} ms`);
const played = ({ notes }: Figures) => `${notes.played} / ${notes.target}`;

function tile(label: string): [HTMLElement, HTMLElement] {
  const value = h("strong", { class: "value", "data-readout": label }, "–");
  return [h("div", {}, value, h("span", { class: "muted" }, label)), value];
}

/** What diagnostics measured of the latest take. The page computes none of it. */
export function addFiguresPanel({ bridge, layout }: Shell, recital: Recital, soundOffset: HTMLElement): void {
  const [[notesTile, notes], [onsetTile, onset]] = [tile("Notes played"), tile("Onset error, p95")];
  const faults = FAULTS.map(([key, label]) => ({ key, ...readout(label) }));
  const sections = Object.entries(SECTIONS).map(([key, label]) => ({ key, ...readout(label) }));
  const [spread, pace] = [readout("Chord spread"), readout("Simulation speed")];
  const group = (...elements: HTMLElement[]) => h("div", { class: "piano-group" }, ...elements);
  const sectionGroup = group(...sections.map(({ element }) => element));
  sectionGroup.hidden = true;
  layout.panel(
    { title: "Measured", dock: "right" },
    h("div", { class: "piano-tiles" }, notesTile, onsetTile),
    group(...faults.map(({ element }) => element)),
    sectionGroup,
    group(spread.element, soundOffset, pace.element),
  );

  recital.onReport.add(() => {
    const { report } = recital;
    setText(notes, report ? played(report) : "–");
    setText(onset, milliseconds(report?.onset_error_ms?.p95));
    spread.set(milliseconds(report?.chord_spread_ms));
    for (const fault of faults) {
      fault.set(`${report?.notes[fault.key] ?? "–"}`);
      fault.element.classList.toggle("bad", Boolean(report?.notes[fault.key]));
    }
    sectionGroup.hidden = !sections.some(({ key }) => report?.sections?.[key]);
    for (const section of sections) {
      const figures = report?.sections?.[section.key];
      section.set(figures?.notes.target ? `${played(figures)} · ${milliseconds(figures.onset_error_ms?.p95)}` : "–");
    }
  });
  bridge.subscribe<{ paused: boolean; real_time_factor: number; overloaded: boolean }>("physics/state", (state) => {
    pace.set(
      state.paused ? "paused" : `${state.real_time_factor.toFixed(2)}×${state.overloaded ? ", overloaded" : ""}`,
    );
  });
}
