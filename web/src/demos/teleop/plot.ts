import { fixed, h } from "../../shell";

const SPAN_S = 8;
const [WIDTH_PX, HEIGHT_PX, TEXT_PX, SHARPNESS] = [286, 104, 14, 2];

/** The last seconds of a few values. A line without a colour is a target, and is dashed. */
export class Plot {
  readonly canvas;
  readonly #lines = new Map<string, { color?: string; points: [number, number][] }>();

  constructor(label: string) {
    const size = { width: SHARPNESS * WIDTH_PX, height: SHARPNESS * HEIGHT_PX };
    this.canvas = h("canvas", { class: "teleop-plot", role: "img", "aria-label": label, ...size });
  }

  clear(): void {
    this.#lines.clear();
  }

  add(name: string, timeS: number, value: number, color?: string): void {
    const { points } = this.#lines.get(name) ?? this.#lines.set(name, { color, points: [] }).get(name)!;
    // A replay can go back.
    while (points.length && points.at(-1)![0] >= timeS) points.pop();
    while (points.length && points[0]![0] < timeS - SPAN_S) points.shift();
    points.push([timeS, value]);
  }

  /** The scale covers at least `leastRange`, so that noise is not blown up to look like news. */
  draw(nowS: number, unit: string, leastRange: number): void {
    const lines = [...this.#lines].filter(([, { points }]) => points.at(-1)![0] > nowS - SPAN_S);
    const values = lines.flatMap(([, { points }]) => points.map(([, value]) => value));
    const [least, most] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
    const range = Math.max(1.1 * (most - least), leastRange);
    const top = (least + most + range) / 2;
    const pen = this.canvas.getContext("2d")!;
    pen.setTransform(SHARPNESS, 0, 0, SHARPNESS, 0, 0);
    pen.clearRect(0, 0, WIDTH_PX, HEIGHT_PX);
    Object.assign(pen, { font: "10px Inter", fillStyle: "#9aa3b2", lineWidth: 1.3 });
    pen.fillText(`${fixed(top, 1)} ${unit}`, 4, 11);
    pen.fillText(fixed(top - range, 1), 4, HEIGHT_PX - TEXT_PX - 3);
    let legendPx = 4;
    const legend = lines.map(([name, { color = "#eceef2", points }]) => {
      pen.strokeStyle = pen.fillStyle = color;
      pen.setLineDash(this.#lines.get(name)!.color ? [] : [3, 3]);
      pen.beginPath();
      for (const [timeS, value] of points)
        pen.lineTo(WIDTH_PX * (1 + (timeS - nowS) / SPAN_S), ((HEIGHT_PX - TEXT_PX) * (top - value)) / range);
      pen.stroke();
      const text = name && `${name} ${fixed(points.at(-1)![1], 2)}`;
      pen.fillText(text, legendPx, HEIGHT_PX - 3);
      legendPx += pen.measureText(text).width + 12;
      return text;
    });
    this.canvas.ariaDescription = legend.join(", ");
  }
}
