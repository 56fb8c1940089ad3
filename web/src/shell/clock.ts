import { History, interpolate } from "./history";
import { Signal } from "./signal";

// A longer silence is a pause, and says nothing about jitter or speed.
const PAUSE_MS = 700;
const RATE_WINDOW_MS = 1000;
const JITTER_HALF_LIFE_MS = 4000;
const CORRECTION_MS = 500;
// A seek: far more simulated time than the fastest replay could pass between two messages.
const LEAP = { seconds: 2, rate: 20 };

/**
 * The simulation's clock, played back a little late and evened out, for picture and sound to share.
 *
 * Each stamp that arrives is given a moment in the near future at which it will be shown, and that promise is
 * never revised. Sound can therefore be scheduled ahead, and pause or slow motion cannot part it from the picture.
 * "Wall" times are milliseconds of `performance.now()`.
 */
export class DelayedClock {
  /** Time jumped: the simulation restarted, a replay was moved, or the connection dropped. */
  readonly onJump = new Signal();
  readonly onAdvance = new Signal();
  /** How long before a moment its picture or sound must be started, by who needs it. */
  readonly leadsMs = new Map<string, number>();

  readonly #simByWall = new History<number>();
  readonly #wallBySim = new History<number>();
  readonly #sources = new Map<string, number>();
  #arrivals: { wallMs: number; simS: number }[] = [];
  #longestGapMs = 0;
  #rate = 1;

  constructor(readonly marginMs: number) {}

  get delayMs(): number {
    return this.#leadMs + this.marginMs + this.#longestGapMs;
  }

  get #leadMs(): number {
    return Math.max(0, ...this.leadsMs.values());
  }

  /** The simulation time on show at a wall time. Infinity before any has arrived, so the newest state is drawn. */
  at(wallMs: number = performance.now()): number {
    return interpolate(this.#simByWall, wallMs) ?? Infinity;
  }

  /** When a simulation time is shown, or undefined if the clock has not been heard to reach it. */
  wallTimeOf(simS: number): number | undefined {
    return simS - 1e-6 <= (this.#wallBySim.newest?.time ?? -Infinity) ? interpolate(this.#wallBySim, simS) : undefined;
  }

  reset(): void {
    this.#simByWall.clear();
    this.#wallBySim.clear();
    this.#sources.clear();
    this.#arrivals = [];
    this.onJump.emit();
  }

  /** Take a stamp from one of several streams, each of which runs forward unless time has jumped. */
  observe(source: string, simS: number, wallMs: number = performance.now()): void {
    const heard = this.#arrivals.at(-1);
    const leapS = heard ? LEAP.seconds + (LEAP.rate * (wallMs - heard.wallMs)) / 1000 + heard.simS : Infinity;
    if (simS < (this.#sources.get(source) ?? -Infinity) || simS > leapS) this.reset();
    this.#sources.set(source, simS);

    const last = this.#arrivals.at(-1);
    if (last && simS <= last.simS + 1e-9) return;
    const gapMs = last ? wallMs - last.wallMs : Infinity;
    if (gapMs > PAUSE_MS) this.#arrivals = [];
    else this.#longestGapMs = Math.max(gapMs, this.#longestGapMs * 0.5 ** (gapMs / JITTER_HALF_LIFE_MS));
    this.#estimateRate(wallMs, simS);
    this.#promise(simS, wallMs, gapMs);
    this.onAdvance.emit();
  }

  #estimateRate(wallMs: number, simS: number): void {
    this.#arrivals.push({ wallMs, simS });
    while (this.#arrivals.length > 2 && wallMs - this.#arrivals[1]!.wallMs > RATE_WINDOW_MS) this.#arrivals.shift();
    const oldest = this.#arrivals[0]!;
    if (wallMs - oldest.wallMs > RATE_WINDOW_MS / 4)
      this.#rate = (1000 * (simS - oldest.simS)) / (wallMs - oldest.wallMs);
  }

  #promise(simS: number, wallMs: number, gapMs: number): void {
    const previous = this.#simByWall.newest;
    const idealMs = wallMs + this.delayMs;
    let showMs = idealMs;
    if (previous) {
      const stepMs = (1000 * (simS - previous.value)) / this.#rate;
      const steadyMs = previous.time + stepMs;
      const correctedMs = steadyMs + (idealMs - steadyMs) * Math.min(1, gapMs / CORRECTION_MS);
      const soonestMs = wallMs + this.#leadMs;
      showMs = Math.min(Math.max(correctedMs, soonestMs + this.marginMs / 4), idealMs + this.delayMs / 2);
      showMs = Math.max(showMs, previous.time + 0.01);
      // The clock has already stood still for want of news: it moves on from now, not from back then.
      const resumeMs = Math.max(soonestMs, showMs - stepMs);
      if (previous.time < soonestMs && resumeMs < showMs) this.#mark(resumeMs, previous.value + 1e-10);
    }
    this.#mark(showMs, simS);
  }

  #mark(wallMs: number, simS: number): void {
    this.#simByWall.add(wallMs, simS);
    this.#wallBySim.add(simS, wallMs);
  }
}
