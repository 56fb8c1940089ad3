/** How much the machine can draw: chosen from how long its frames take, unless the address says `?quality=`. */

export interface Quality {
  name: string;
  /** Of the screen's own resolution. */
  scale: number;
  shadowMapSize: number;
}

const LEVELS: readonly Quality[] = [
  { name: "high", scale: 1, shadowMapSize: 4096 },
  { name: "medium", scale: 0.75, shadowMapSize: 2048 },
  { name: "low", scale: 0.6, shadowMapSize: 1024 },
  { name: "minimal", scale: 0.5, shadowMapSize: 0 },
];
const SLOW_FRAME_MS = 42;
const FAST_FRAME_MS = 20;
// A shader's compilation stalls one frame, so the median of several decides.
const FRAMES_JUDGED = 7;
const FAST_FRAMES_TO_RISE = 600;

export function median(values: readonly number[]): number {
  return [...values].sort((a, b) => a - b)[values.length >> 1] ?? NaN;
}

export class Pacing {
  readonly #pinned: boolean;
  readonly #software: boolean;
  #level: number;
  #recentMs: number[] = [];
  #framesAtLevel = 0;
  #fastFrames = 0;
  #falls = 0;

  constructor(requested: string | null, software: boolean) {
    const level = LEVELS.findIndex(({ name }) => name === requested);
    this.#software = software;
    this.#pinned = level >= 0;
    this.#level = this.#pinned ? level : software ? LEVELS.length - 2 : 0;
  }

  get quality(): Quality {
    return LEVELS[this.#level]!;
  }

  /** From starting a frame to its being finished. */
  get frameMs(): number {
    return median(this.#recentMs) || 1000 / 60;
  }

  /** A slow machine rests between frames, which leaves the physics and the controls their share of it. */
  get restMs(): number {
    return this.#software || this.frameMs > 2 * SLOW_FRAME_MS ? Math.min(this.frameMs, 1000) : 0;
  }

  /** Returns whether the quality changed. */
  record(frameMs: number): boolean {
    this.#recentMs = [...this.#recentMs.slice(1 - FRAMES_JUDGED), frameMs];
    if (this.#pinned || ++this.#framesAtLevel < FRAMES_JUDGED) return false;
    this.#fastFrames = this.frameMs < FAST_FRAME_MS ? this.#fastFrames + 1 : 0;
    if (this.frameMs > SLOW_FRAME_MS && this.#level < LEVELS.length - 1) {
      this.#level++;
      this.#falls++;
    } else if (this.#level > 0 && this.#fastFrames > FAST_FRAMES_TO_RISE * 2 ** this.#falls) {
      this.#level--;
    } else {
      return false;
    }
    this.#framesAtLevel = this.#fastFrames = 0;
    return true;
  }
}
