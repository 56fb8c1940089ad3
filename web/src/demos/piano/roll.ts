import type { PianoPlan, PlanNote } from "../../documents.gen";
import { lastAtOrBefore, minutes } from "../../shell";
import { HAND_COLORS, pitchName, signed } from "./notation";
import { type Recital, scoreTime } from "./recital";

/** The part of the piece on show. */
export interface Window {
  fromS: number;
  spanS: number;
  lowPitch: number;
  highPitch: number;
}

const GUTTER = 44;
const RULER = 15;
const ERROR_LANE = 34;
const HEAD_RADIUS = 6.5;
// A page can join between two notes of one chord.
const CHORD_S = 0.005;
const INK = { text: "#8d96a6", grid: "#ffffff12", struck: "#ffffff", bad: "#ff7a70", good: "#62d6a0", idle: "#69717f" };
const ON_TIME_MS = 50;
const ERROR_RANGES_MS = [2, 5, 10, 25, 50, 100];
const RULER_STEPS_S = [1, 2, 5, 10, 30];

/** Finds the notes that overlap a stretch of time without looking at the rest. */
export class NoteIndex {
  readonly #latestEndS: number[];

  constructor(readonly notes: readonly PlanNote[]) {
    let endS = -Infinity;
    this.#latestEndS = notes.map((note) => (endS = Math.max(endS, note.start_s + note.duration_s)));
  }

  *between(fromS: number, toS: number): Generator<[number, PlanNote]> {
    for (let index = lastAtOrBefore(this.#latestEndS, fromS, (endS) => endS) + 1; index < this.notes.length; index++) {
      const note = this.notes[index]!;
      if (note.start_s > toS) return;
      if (note.start_s + note.duration_s >= fromS) yield [index, note];
    }
  }
}

/** One drawing of the timeline: target notes, their fingers, triggered notes and onset errors on one time axis. */
export class Roll {
  readonly #notes: [number, PlanNote][];
  readonly #floor: number;
  readonly #headRadius: number;
  /** Where each of the notes has its finger's digit. */
  readonly #heads: { x: number; y: number }[] = [];

  constructor(
    index: NoteIndex,
    readonly window: Window,
    readonly width: number,
    readonly height: number,
  ) {
    this.#notes = [...index.between(window.fromS, window.fromS + window.spanS)];
    this.#floor = height - ERROR_LANE;
    // Zoomed far out, digits would only cover one another.
    this.#headRadius = this.#notes.length > width / 6 ? 2 : HEAD_RADIUS;
    for (const [, note] of this.#notes) this.#heads.push(this.#placeHead(note));
  }

  get pixelsPerSecond(): number {
    return (this.width - GUTTER) / this.window.spanS;
  }

  x(timeS: number): number {
    return GUTTER + (timeS - this.window.fromS) * this.pixelsPerSecond;
  }

  y(pitch: number): number {
    const { lowPitch, highPitch } = this.window;
    const [top, bottom] = [RULER + HEAD_RADIUS + 2, this.#floor - HEAD_RADIUS - 5];
    return bottom - ((pitch - lowPitch) / (highPitch - lowPitch)) * (bottom - top);
  }

  /** The note nearest to a point, if one is within reach of a finger. */
  noteAt(x: number, y: number): number | undefined {
    let [nearest, best]: [number | undefined, number] = [undefined, 14];
    for (const [place, [index, note]] of this.#notes.entries()) {
      const [head, endX] = [this.#heads[place]!, this.x(note.start_s + note.duration_s)];
      // Heads are drawn over tails, so a tail counts as a head's width farther away.
      const toTail = Math.hypot(Math.max(head.x - x, 0, x - endX), head.y - y) + HEAD_RADIUS;
      const distance = Math.min(Math.hypot(head.x - x, head.y - y), toTail);
      if (distance < best) [nearest, best] = [index, distance];
    }
    return nearest;
  }

  draw(
    pen: CanvasRenderingContext2D,
    recital: Recital,
    plan: PianoPlan,
    clockS: number,
    marked: number | undefined,
  ): void {
    const positionS = recital.positionAt(clockS);
    pen.font = "500 10px Inter, sans-serif";
    pen.textBaseline = "middle";
    const errorRangeMs = this.#errorRange(recital);
    this.#drawAxes(pen, errorRangeMs);
    pen.save();
    pen.beginPath();
    pen.rect(GUTTER, 0, this.width, this.height);
    pen.clip();
    this.#drawRuler(pen, plan);
    this.#drawTails(pen);
    this.#drawStrikes(pen, recital, clockS);
    this.#drawHeads(pen, recital, marked);
    this.#drawErrors(pen, recital, positionS, errorRangeMs);
    pen.fillStyle = "#eceef2";
    pen.fillRect(this.x(positionS) - 0.75, RULER - 3, 1.5, this.height);
    pen.restore();
  }

  /** At the note's start, or a little along it where the rest of a chord is in the way. */
  #placeHead(note: PlanNote): { x: number; y: number } {
    const [startX, y, apart] = [this.x(note.start_s), this.y(note.pitch), 2.1 * this.#headRadius];
    const neighbours = this.#heads.slice(-12);
    const free = (x: number) => neighbours.every((head) => Math.hypot(head.x - x, head.y - y) >= apart - 0.01);
    return { x: [0, 1, 2, 3, 4].map((places) => startX + places * apart).find(free) ?? startX, y };
  }

  #errorRange(recital: Recital): number {
    const worstMs = this.#notes.reduce((most, [index]) => Math.max(most, Math.abs(recital.errorOf(index) ?? 0)), 0);
    return ERROR_RANGES_MS.find((rangeMs) => rangeMs >= worstMs) ?? Math.ceil(worstMs);
  }

  #drawAxes(pen: CanvasRenderingContext2D, errorRangeMs: number): void {
    const line = (label: string, y: number) => {
      pen.fillStyle = INK.grid;
      pen.fillRect(GUTTER, Math.round(y), this.width, 1);
      pen.fillStyle = INK.text;
      pen.fillText(label, 0, y);
    };
    const { lowPitch, highPitch } = this.window;
    // Every other C where the labels would touch.
    const step = this.y(0) - this.y(12) < 11 ? 24 : 12;
    for (let pitch = 60 + step * Math.ceil((lowPitch - 60) / step); pitch <= highPitch; pitch += step)
      line(pitchName(pitch), this.y(pitch));
    pen.fillStyle = "#00000040";
    pen.fillRect(GUTTER, this.#floor, this.width, ERROR_LANE);
    line(`±${errorRangeMs} ms`, this.#floor + ERROR_LANE / 2);
  }

  #drawRuler(pen: CanvasRenderingContext2D, plan: PianoPlan): void {
    const { fromS, spanS } = this.window;
    const stepS = RULER_STEPS_S.find((step) => step * this.pixelsPerSecond > 56) ?? 60;
    for (let timeS = Math.max(0, stepS * Math.floor(fromS / stepS)); timeS < fromS + spanS; timeS += stepS) {
      pen.fillStyle = INK.grid;
      pen.fillRect(this.x(timeS), 2, 1, this.height);
      pen.fillStyle = INK.text;
      pen.fillText(minutes(timeS), this.x(timeS) + 5, 7);
    }
    pen.fillStyle = "#c9a35c70";
    const spans = plan.pedal_spans_s;
    const first = lastAtOrBefore(spans, fromS, ([, upS]) => upS) + 1;
    for (const [downS, upS] of spans.slice(first, lastAtOrBefore(spans, fromS + spanS, ([atS]) => atS) + 1)) {
      pen.fillRect(this.x(downS), this.#floor - 3, Math.max(1, (upS - downS) * this.pixelsPerSecond - 1), 2);
    }
  }

  #drawTails(pen: CanvasRenderingContext2D): void {
    for (const [, note] of this.#notes) {
      pen.fillStyle = `${note.hand ? HAND_COLORS[note.hand] : INK.idle}55`;
      pen.beginPath();
      pen.roundRect(this.x(note.start_s), this.y(note.pitch) - 3.5, note.duration_s * this.pixelsPerSecond, 7, 3);
      pen.fill();
    }
  }

  #drawStrikes(pen: CanvasRenderingContext2D, recital: Recital, clockS: number): void {
    const { take, strikes, measured } = recital;
    if (!take) return;
    const { fromS, spanS } = this.window;
    const earliestS = Math.min(fromS, this.#notes[0]?.[1].start_s ?? fromS) - 1;
    const after = (timeS: number) => lastAtOrBefore(strikes, timeS, (one) => scoreTime(take, one.downClockS)) + 1;
    const heard = strikes.slice(after(earliestS), after(fromS + spanS));
    const unheard = this.#notes
      .flatMap(([index]) => recital.reportedStrike(index) ?? [])
      .filter(({ downClockS }) => downClockS < (strikes[0]?.downClockS ?? Infinity) + CHORD_S);
    pen.fillStyle = INK.struck;
    for (const { pitch, downClockS, upClockS } of [...unheard, ...heard]) {
      const [left, right] = [downClockS, Math.min(upClockS, clockS)].map((timeS) => this.x(scoreTime(take, timeS)));
      if (downClockS <= clockS) pen.fillRect(left!, this.y(pitch) - 1, Math.min(right!, this.width) - left!, 2);
    }
    for (const { time_s, pitch } of measured?.extras ?? []) this.#cross(pen, this.x(time_s), this.y(pitch));
  }

  #drawHeads(pen: CanvasRenderingContext2D, recital: Recital, marked: number | undefined): void {
    const radius = this.#headRadius;
    pen.font = "700 9.5px Inter, sans-serif";
    pen.textAlign = "center";
    const pinned = new Set(recital.plan?.pins?.map(({ note }) => note));
    for (const [place, [index, note]] of this.#notes.entries()) {
      const { x, y } = this.#heads[place]!;
      const failed = note.status === "dropped" || recital.errorOf(index) === null;
      pen.fillStyle = failed ? INK.bad : note.hand ? HAND_COLORS[note.hand] : INK.idle;
      pen.strokeStyle = index === marked ? "#ffffff" : "#13161c";
      pen.lineWidth = index === marked ? 2 : 1;
      pen.beginPath();
      const size = index === marked ? HEAD_RADIUS + 2 : radius;
      pen.roundRect(x - size, y - size, 2 * size, 2 * size, pinned.has(index) ? 1 : size);
      pen.fill();
      pen.stroke();
      pen.fillStyle = "#10131a";
      if (radius === HEAD_RADIUS) pen.fillText(`${note.finger ?? (failed ? "×" : "")}`, x, y + 0.5);
    }
  }

  #drawErrors(pen: CanvasRenderingContext2D, recital: Recital, positionS: number, rangeMs: number): void {
    const zero = this.#floor + ERROR_LANE / 2;
    for (const [index, note] of this.#notes) {
      const [errorMs, x] = [recital.errorOf(index), this.x(note.start_s)];
      if (errorMs === undefined || note.start_s > positionS) continue;
      if (errorMs === null) {
        this.#cross(pen, x, zero);
        continue;
      }
      const rise = (errorMs / rangeMs) * (ERROR_LANE / 2 - 3);
      pen.fillStyle = errorMs > ON_TIME_MS ? INK.bad : INK.good;
      pen.fillRect(x - 0.5, zero, 1, -rise);
      pen.beginPath();
      pen.arc(x, zero - rise, 2, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  #cross(pen: CanvasRenderingContext2D, x: number, y: number): void {
    pen.strokeStyle = INK.bad;
    pen.lineWidth = 1.5;
    pen.stroke(new Path2D(`M${x - 3.5} ${y - 3.5}l7 7m0 -7l-7 7`));
  }
}

export function describeNote(recital: Recital, index: number): string {
  const note = recital.plan?.notes[index];
  if (!note) return "";
  const errorMs = recital.errorOf(index);
  return [
    `${pitchName(note.pitch)} at ${note.start_s.toFixed(2)} s`,
    note.hand && `${note.hand} hand, finger ${note.finger}`,
    recital.plan?.pins?.some((pin) => pin.note === index) && "pinned",
    note.reason && (note.status === "skipped" ? note.reason : `${note.status}: ${note.reason}`),
    errorMs === null ? "missed" : errorMs !== undefined && `onset ${signed(errorMs, 1)} ms`,
  ]
    .filter(Boolean)
    .join(" · ");
}
