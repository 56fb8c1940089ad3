import { type Joy, type Shell, Signal } from "../../shell";
import type { Plan, Report, Take, TakeReport, Transport } from "./documents";
import { type MidiEvent, readMidi } from "./midi";

/** A key that really went down. */
export interface Strike {
  pitch: number;
  downClockS: number;
  upClockS: number;
}

// Strikes from outside any take, as when another node drives the hands, must not pile up for ever.
const MOST_STRIKES = 100_000;

/** What is being played and what has been measured of it, gathered for the panels. */
export class Recital {
  readonly onPlan = new Signal<Plan>();
  readonly onTransport = new Signal<Transport>();
  readonly onReport = new Signal();
  readonly onMidi = new Signal<MidiEvent>();
  plan: Plan | undefined;
  transport: Transport | undefined;
  report: TakeReport | undefined;
  /** Of the latest take, in order. */
  strikes: Strike[] = [];

  readonly #held = new Map<number, Strike>();

  constructor({ bridge, clock }: Shell) {
    bridge.subscribe<Plan>("piano/plan", (plan) => this.onPlan.emit((this.plan = plan)));
    bridge.subscribe<Transport>("piano/transport", (transport) => {
      const fromS = transport.take?.from_clock_s ?? 0;
      if (fromS !== this.transport?.take?.from_clock_s)
        this.strikes = this.strikes.filter((s) => s.downClockS >= fromS);
      this.onTransport.emit((this.transport = transport));
    });
    bridge.subscribe<Report>("piano/report", ({ take }) => {
      this.report = take ?? undefined;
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

  /** The latest take, if it is of the plan on show. */
  get take(): Take | undefined {
    const take = this.transport?.take;
    return take && take.plan === this.plan?.id ? take : undefined;
  }

  /** The measurements of that take. */
  get measured(): TakeReport | undefined {
    const { report, take } = this;
    return report?.plan === take?.plan && report?.from_clock_s === take?.from_clock_s ? report : undefined;
  }

  /** In milliseconds. Null if the note was missed, and undefined if it has not been judged. */
  errorOf(note: number): number | null | undefined {
    const { measured } = this;
    return measured?.errors_ms[note - measured.first_note];
  }

  /** The place in the file that the hands have reached at a time of the clock. */
  positionAt(clockS: number): number {
    if (!this.transport) return 0;
    const { state, position_s, end_s } = this.transport;
    const { take } = this;
    if (!take || !["playing", "paused"].includes(state) || clockS >= take.until_clock_s) return position_s;
    return Math.min(Math.max(scoreTime(take, clockS), position_s), end_s);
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
