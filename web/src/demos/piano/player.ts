import { median, type Shell, Signal } from "../../shell";
import type { MidiEvent } from "./midi";
import { Sampler } from "./sampler";

// After a stall, a heap of old notes at once would be worse than their absence.
const TOO_LATE_MS = 1000;
const NOTES_MEASURED = 32;

/** Sounds MIDI events at the moments that the delayed clock shows them, and measures how well that went. */
export class Player {
  /** How much later than its picture a note was heard, in milliseconds: the median of the recent ones. */
  readonly onOffset = new Signal<number>();

  readonly #context: AudioContext;
  readonly #sampler: Sampler;
  readonly #clock: Shell["clock"];
  readonly #waiting: { event: MidiEvent; arrivedMs: number }[] = [];
  #unseen: { clockS: number; heardS: number }[] = [];
  #offsetsMs: number[] = [];
  #lastFrame = { simS: Infinity, wallMs: 0 };

  constructor({ clock, stage }: Shell, context: AudioContext, sampler: Sampler) {
    this.#context = context;
    this.#sampler = sampler;
    this.#clock = clock;
    clock.onAdvance.add(() => this.#schedule());
    clock.onJump.add(() => this.stop());
    stage.onShown.add((frame) => this.#measure(frame));
  }

  play(event: MidiEvent): void {
    this.#waiting.push({ event, arrivedMs: performance.now() });
    this.#schedule();
    // A release must be heard even if the clock stops just short of it.
    if (this.#waiting.length) setTimeout(() => this.#schedule(), TOO_LATE_MS + 1);
  }

  stop(): void {
    this.#waiting.length = 0;
    this.#unseen = [];
    this.#sampler.stop();
  }

  /** The wall time at which the context's time zero left the speakers, by the device's own account. */
  get #epochMs(): number {
    const { contextTime, performanceTime } = this.#context.getOutputTimestamp();
    if (contextTime && performanceTime) return performanceTime - 1000 * contextTime;
    return performance.now() - 1000 * (this.#context.currentTime - this.#context.baseLatency);
  }

  #schedule(): void {
    const [nowMs, epochMs] = [performance.now(), this.#epochMs];
    const soonestS = this.#context.currentTime;
    const latencyMs = epochMs + 1000 * (soonestS + Sampler.LATENCY_S) - nowMs;
    this.#clock.leadsMs.set("sound", Math.min(latencyMs, TOO_LATE_MS / 2));
    while (this.#waiting[0]) {
      const { event, arrivedMs } = this.#waiting[0];
      const showMs = this.#clock.wallTimeOf(event.clockS);
      if (showMs === undefined && nowMs - arrivedMs < TOO_LATE_MS) return;
      this.#waiting.shift();
      const dueMs = showMs ?? arrivedMs;
      if (event.kind === "on" && (nowMs - dueMs >= TOO_LATE_MS || this.#context.state !== "running")) continue;
      const atS = Math.max(soonestS, (dueMs - epochMs) / 1000 - Sampler.LATENCY_S);
      this.#sampler.play(event, atS);
      if (event.kind !== "on") continue;
      // A hidden tab draws nothing, and must not hoard.
      this.#unseen = [
        ...this.#unseen.slice(-NOTES_MEASURED),
        { clockS: event.clockS, heardS: atS + Sampler.LATENCY_S },
      ];
    }
  }

  /** A note's picture is timed between the two finished frames on either side of its key's crossing. */
  #measure(frame: { simS: number; wallMs: number }): void {
    const before = this.#lastFrame;
    this.#lastFrame = frame;
    const seen = this.#unseen.filter(({ clockS }) => clockS > before.simS && clockS <= frame.simS);
    this.#unseen = this.#unseen.filter(({ clockS }) => clockS > frame.simS);
    if (seen.length === 0 || frame.simS === Infinity) return;
    const offsetsMs = seen.map(({ clockS, heardS }) => {
      const fraction = (clockS - before.simS) / (frame.simS - before.simS);
      return this.#epochMs + 1000 * heardS - (before.wallMs + fraction * (frame.wallMs - before.wallMs));
    });
    this.#offsetsMs = [...this.#offsetsMs, ...offsetsMs].slice(-NOTES_MEASURED);
    this.onOffset.emit(median(this.#offsetsMs));
  }
}
