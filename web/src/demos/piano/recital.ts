import type { LiveNotes, PianoPlan, PianoReport, Take, TakeFigures, TransportState } from "../../documents.gen";
import { type Joy, type Shell, Signal } from "../../shell";
import { type MidiEvent, readMidi } from "./midi";

/** A key that really went down. */
export interface Strike {
  pitch: number;
  downClockS: number;
  upClockS: number;
}

// Strikes from outside any take, as when another node drives the hands, must not pile up for ever.
const MOST_STRIKES = 100_000;
// The planner's reading of the clock is a little old when it cuts a take short.
const STOPPING_S = 0.5;

/** What is being played and what has been measured of it, gathered for the panels. */
export class Recital {
  readonly onPlan = new Signal<PianoPlan>();
  /** Live playing has added to the plan. */
  readonly onLiveNotes = new Signal<PianoPlan>();
  readonly onTransport = new Signal<TransportState>();
  readonly onReport = new Signal();
  readonly onMidi = new Signal<MidiEvent>();
  plan: PianoPlan | undefined;
  transport: TransportState | undefined;
  report: PianoReport | undefined;
  /** Of the latest take, in order. */
  strikes: Strike[] = [];

  readonly #held = new Map<number, Strike>();
  /** Kept apart from its plan, which may come later, or again after a seek in a replay. */
  #live: Pick<PianoPlan, "id" | "notes" | "pedal_spans_s"> | undefined;

  constructor({ bridge, clock }: Shell) {
    bridge.subscribe<PianoPlan>("piano/plan", (plan) => {
      this.plan = plan.id === this.#live?.id ? { ...plan, ...this.#live } : plan;
      this.onPlan.emit(this.plan);
    });
    bridge.subscribe<LiveNotes>("piano/live_notes", (news) => this.#extend(news));
    bridge.subscribe<TransportState>("piano/transport", (transport) => {
      const fromS = transport.take?.from_clock_s ?? 0;
      if (fromS !== this.transport?.take?.from_clock_s)
        this.strikes = this.strikes.filter((s) => s.downClockS >= fromS);
      this.onTransport.emit((this.transport = transport));
    });
    bridge.subscribe<PianoReport>("piano/report", (report) => {
      this.report = report;
      this.onReport.emit();
    });
    bridge.subscribe<Joy>("piano/midi", (message) => {
      const event = readMidi(message);
      if (!event) return;
      this.#record(event);
      this.onMidi.emit(event);
    });
    clock.onJump.add(() => {
      this.strikes = [];
      this.#held.clear();
    });
  }

  /** The latest take, unless the music has since been moved to another place or plan. */
  get take(): Take | undefined {
    const take = this.transport?.take;
    if (!take || take.plan !== this.plan?.id || take.complete === false) return undefined;
    const judged = this.report?.take;
    const over = judged?.final && judged.from_clock_s === take.from_clock_s;
    return over && this.transport?.state === "paused" ? undefined : take;
  }

  /** Whether something measured at a time of the clock is of a place that the music has been moved from. */
  isLeftBehind(clockS: number): boolean {
    const take = this.transport?.take;
    return take?.complete === false && clockS <= take.until_clock_s + STOPPING_S;
  }

  /** The measurements of that take. */
  get measured(): TakeFigures | undefined {
    const [figures, take] = [this.report?.take, this.take];
    return take && figures?.plan === take.plan && figures.from_clock_s === take.from_clock_s ? figures : undefined;
  }

  /** In milliseconds. Null if the note was missed, and undefined if it has not been judged. */
  errorOf(note: number): number | null | undefined {
    const { measured } = this;
    return measured?.errors_ms[note - measured.first_note];
  }

  /** When a note's key went down and up by the report, which also knows of the time before this page joined. */
  reportedStrike(index: number): Strike | undefined {
    const { take, measured } = this;
    const [note, errorMs] = [this.plan?.notes[index], this.errorOf(index)];
    if (!take || !measured || !note || errorMs == null) return undefined;
    const downClockS = note.start_s / take.tempo + take.clock_offset_s + errorMs / 1000;
    const heldMs = measured.held_ms?.[index - measured.first_note];
    // Where the report has no release, as while the key is down, the line is no longer than the note.
    const heldS = heldMs == null ? note.duration_s / take.tempo : heldMs / 1000;
    return { pitch: note.pitch, downClockS, upClockS: downClockS + heldS };
  }

  /** The place in the file that the hands have reached at a time of the clock. */
  positionAt(clockS: number): number {
    if (!this.transport) return 0;
    const { state, position_s, end_s, live } = this.transport;
    const { take } = this;
    if (!take || !["playing", "paused"].includes(state) || clockS >= take.until_clock_s) return position_s;
    return Math.min(Math.max(scoreTime(take, clockS), position_s), live ? Infinity : end_s);
  }

  #extend({ plan: id, notes, pedal_spans_s: spans }: LiveNotes): void {
    if (this.#live?.id !== id) this.#live = { id, notes: [], pedal_spans_s: [] };
    const live = this.#live;
    for (const note of notes) {
      // Those from before this page joined only keep the others' places.
      while (live.notes.length < note.note)
        live.notes.push({ ...note, start_s: -60, duration_s: 0, status: "skipped" });
      live.notes[note.note] = note;
    }
    const fromS = spans[0]?.[0] ?? Infinity;
    live.pedal_spans_s = [...live.pedal_spans_s.filter(([downS]) => downS < fromS), ...spans];
    if (this.plan?.id === id) this.onLiveNotes.emit(Object.assign(this.plan, live));
  }

  #record(event: MidiEvent): void {
    if (event.kind === "pedal") return;
    for (const [pitch, strike] of this.#held) {
      if (event.kind !== "silence" && event.pitch !== pitch) continue;
      strike.upClockS = event.clockS;
      this.#held.delete(pitch);
    }
    if (event.kind !== "on") return;
    const strike = { pitch: event.pitch, downClockS: event.clockS, upClockS: Infinity };
    this.#held.set(event.pitch, strike);
    if (this.strikes.push(strike) > MOST_STRIKES) this.strikes.splice(0, MOST_STRIKES / 2);
  }
}

export function scoreTime(take: Take, clockS: number): number {
  return (clockS - take.clock_offset_s) * take.tempo;
}
