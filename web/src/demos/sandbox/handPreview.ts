import "./handPreview.css";

import { Play, Square } from "lucide";

import { button, controls, h, relabel, setText, type Shell } from "../../shell";

/** The document on `hands/status`. */
export interface HandStatus {
  state: "off" | "loading" | "tracking" | "playing" | "no_camera" | "unavailable";
  message: string;
  hands: number;
  frames_per_s: number;
}

const [WIDTH, HEIGHT] = [320, 240];
const LANDMARKS = 21;
// A point of the cloud is eight floats: x, y, z, u, v, w, side and aspect.
const [POINT_BYTES, U, V, SIDE] = [32, 12, 16, 24];
const SIDE_COLORS = ["#3c96ff", "#ff9628"];
const STROKES = [
  [0, 1, 2, 3, 4],
  [0, 5, 6, 7, 8],
  [9, 10, 11, 12],
  [13, 14, 15, 16],
  [0, 17, 18, 19, 20],
  [5, 9, 13, 17],
];
const PICTURE_STALE_MS = 600;

function drawSkeletons(context: CanvasRenderingContext2D, data: Uint8Array): void {
  const view = new DataView(data.buffer, data.byteOffset, data.byteLength);
  const { width, height } = context.canvas;
  context.clearRect(0, 0, width, height);
  Object.assign(context, { lineWidth: 3, lineCap: "round", lineJoin: "round" });
  for (let hand = 0; (hand + 1) * LANDMARKS * POINT_BYTES <= data.length && hand < 2; hand++) {
    const read = (landmark: number, field: number) =>
      view.getFloat32((hand * LANDMARKS + landmark) * POINT_BYTES + field, true);
    context.strokeStyle = SIDE_COLORS[read(0, SIDE)] ?? "white";
    for (const stroke of STROKES) {
      context.beginPath();
      for (const landmark of stroke) context.lineTo(width * read(landmark, U), height * read(landmark, V));
      context.stroke();
    }
  }
}

/**
 * The tracker's mirrored picture, or the bare skeletons of a recording, with a button that plays the demo's.
 * `beforeDemo` sets the scene for it, and gives false to call it off.
 */
export function handPreview({ bridge }: Shell, beforeDemo?: () => Promise<boolean>): HTMLElement {
  const canvas = h("canvas", { width: WIDTH, height: HEIGHT, role: "img", "aria-label": "Tracked hands, mirrored" });
  const context = canvas.getContext("2d")!;
  const message = h("p", { class: "muted", role: "status", "aria-label": "Camera" });
  let playing = false;
  const demo: HTMLButtonElement = button("Play the demo", async () => {
    demo.disabled = true;
    try {
      if (playing) await bridge.call("hands/stop_demo");
      else if (!beforeDemo || (await beforeDemo())) await bridge.call("hands/play_demo");
    } finally {
      demo.disabled = false;
    }
  });
  let pictureMs = -Infinity;

  bridge.subscribe<{ data: Uint8Array<ArrayBuffer> }>("hands/preview", ({ data }) => {
    pictureMs = performance.now();
    createImageBitmap(new Blob([data], { type: "image/jpeg" })).then(
      (picture) => {
        Object.assign(canvas, { width: picture.width, height: picture.height });
        context.drawImage(picture, 0, 0);
        picture.close();
      },
      () => (pictureMs = -Infinity),
    );
  });
  bridge.subscribe<{ data: Uint8Array }>("hands", ({ data }) => {
    if (performance.now() - pictureMs < PICTURE_STALE_MS) return;
    if (data.length > 0) canvas.hidden = false;
    drawSkeletons(context, data);
  });
  bridge.subscribe<HandStatus>("hands/status", (status) => {
    playing = status.state === "playing";
    canvas.hidden = !playing && status.state !== "tracking";
    const rate = status.state === "tracking" ? `, ${Math.round(status.frames_per_s)} frames a second` : "";
    setText(message, status.message.replace(/^./, (first) => first.toUpperCase()) + rate);
    relabel(demo, playing ? "Stop the demo" : "Play the demo", { icon: playing ? Square : Play });
  });
  return h("div", { class: "stack hand-preview" }, canvas, message, controls(demo));
}
