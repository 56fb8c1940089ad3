import type { Health } from "../../documents.gen";
import { capital, h, type Header, setText, type Shell, whileSeen } from "../../shell";

interface RosImage {
  header: Header;
  width: number;
  height: number;
  encoding: string;
  data: Uint8Array;
}

function draw(canvas: HTMLCanvasElement, { width, height, encoding, data }: RosImage): void {
  if (encoding !== "rgb8" || !data.length || data.length !== 3 * width * height) return;
  const pixels = new ImageData(width, height);
  for (let at = 0; at < pixels.data.length; at++) pixels.data[at] = at % 4 === 3 ? 255 : data[at - (at >> 2)]!;
  Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(pixels, 0, 0);
}

/** What the simulated cameras see. They draw for a listener, so this listens only while it is unfolded and in view. */
export function addCameraPanel({ bridge, layout, canControl }: Shell): void {
  const [note, pictures] = [h("p", { class: "muted" }), h("div", { class: "teleop-cameras small muted" })];
  const body = layout.panel({ title: "Cameras", tab: "Record", collapsed: true }, note, pictures);
  const cameras = new Map<string, { canvas: HTMLCanvasElement; due: number }>();
  const show = (image: RosImage) => {
    const name = image.header.frame_id.replace(/_optical_frame$/, "");
    if (!cameras.has(name)) {
      const canvas = h("canvas", { role: "img", "aria-label": `The ${name} camera` });
      const after = [...pictures.children].find((other) => other.textContent > name);
      pictures.insertBefore(h("div", {}, canvas, name), after ?? null);
      cameras.set(name, { canvas, due: 0 });
    }
    const camera = cameras.get(name)!;
    // A page that is behind draws only the newest.
    cancelAnimationFrame(camera.due);
    camera.due = requestAnimationFrame(() => draw(camera.canvas, image));
    note.hidden = true;
  };
  const published = () => [...bridge.topics.keys()].filter((topic) => /\/cameras\/\w+\/image_raw$/.test(topic));
  bridge.onAdvertise.add(() => layout.showPanel(body, canControl || published().length > 0));
  whileSeen(body, () => [
    ...[...published(), "cameras/preview"].map((topic) => bridge.subscribe(topic, show)),
    bridge.subscribe<Health>("health", ({ nodes }) => {
      const node = nodes.find(({ name }) => name === "cameras");
      if (node?.level === "warning") setText(note, capital(node.message));
      else setText(note, node ? "Starting the cameras…" : "This demo was started without its cameras node.");
    }),
  ]);
}
