/** The index of the last item whose `key` is at most `value`, or -1. The items are sorted by that key. */
export function lastAtOrBefore<T>(items: readonly T[], value: number, key: (item: T) => number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]!) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Recent samples of something, to be read back between their times. */
export class History<T> {
  #samples: { time: number; value: T }[] = [];

  constructor(readonly capacity = 512) {}

  get newest(): { time: number; value: T } | undefined {
    return this.#samples.at(-1);
  }

  /** A sample from before the newest starts the history afresh. One at the same time replaces it. */
  add(time: number, value: T): void {
    const newest = this.newest?.time ?? -Infinity;
    if (time < newest) this.clear();
    if (time === newest) this.#samples.pop();
    this.#samples.push({ time, value });
    if (this.#samples.length > 2 * this.capacity) this.#samples.splice(0, this.capacity);
  }

  clear(): void {
    this.#samples = [];
  }

  /** The samples on either side of `time`, and how far it lies from one to the other. The ends are held. */
  around(time: number): { before: T; after: T; fraction: number } | undefined {
    const index = lastAtOrBefore(this.#samples, time, (sample) => sample.time);
    const before = this.#samples[Math.max(index, 0)];
    if (!before) return undefined;
    const after = this.#samples[index + 1] ?? before;
    const fraction = after === before ? 0 : (time - before.time) / (after.time - before.time);
    return { before: before.value, after: after.value, fraction };
  }
}

export function interpolate(history: History<number>, time: number): number | undefined {
  const span = history.around(time);
  return span && span.before + span.fraction * (span.after - span.before);
}
