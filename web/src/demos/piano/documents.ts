/** The piano's JSON documents, as far as the page reads them. `*_clock_s` is on /clock, other times on the file's axis. */

export type Hand = "left" | "right";

export interface PlannedNote {
  start_s: number;
  duration_s: number;
  pitch: number;
  velocity: number;
  hand: Hand | null;
  finger: number | null;
  status: "played" | "shortened" | "dropped" | "skipped";
  reason: string;
}

export interface Plan {
  id: string;
  name: string;
  start_s: number;
  end_s: number;
  pedal_spans_s: [number, number][];
  warnings: string[];
  /** In order of their start. */
  notes: PlannedNote[];
}

export interface Take {
  plan: string;
  tempo: number;
  clock_offset_s: number;
  from_clock_s: number;
  until_clock_s: number;
}

export interface Transport {
  state: "waiting" | "planning" | "playing" | "paused" | "finished";
  name: string;
  piece: string;
  position_s: number;
  start_s: number;
  end_s: number;
  progress: number | null;
  message: string;
  inspecting: number | null;
  take: Take | null;
  answer: { id: string; ok: boolean; message: string } | null;
}

export interface Figures {
  notes: Record<"target" | "played" | "missed" | "extra" | "wrong_pitch" | "repeat_failures" | "stuck", number> & {
    dropped?: number;
  };
  onset_error_ms: Record<"p50" | "p95" | "max", number | null> | null;
  chord_spread_ms: number | null;
}

export interface TakeReport extends Figures {
  plan: string;
  from_clock_s: number;
  first_note: number;
  /** From `first_note` on, as far as notes are due. Null is a missed note. */
  errors_ms: (number | null)[];
  extras: { time_s: number; pitch: number }[];
  sections?: Record<string, Figures>;
}

export interface Report {
  take: TakeReport | null;
}

export interface Contacts {
  clock_s: number;
  contacts: { pitch: number; link: string }[];
}

export interface Pieces {
  pieces: { id: string; title: string; composer: string; keys: number }[];
}
