import { h, type Shell } from "../../shell";

interface RosImage {
  width: number;
  height: number;
  encoding: string;
  data: Uint8Array;
}

/** The simulated cameras. Each is drawn only while it is unfolded and in view, since the demo renders on demand. */
export function addCameraPanel({ bridge, layout, robot }: Shell): void {
  const body = layout.panel({ title: "Cameras", tab: "Record" });
  const shown = new Set<string>();
  const survey = () => {
    // Pictures would crowd out the robot's meshes, so they wait for those.
    for (const topic of robot.model ? bridge.topics.keys() : []) {
      const name = /\/cameras\/(\w+)\/image_raw$/.exec(topic)?.[1];
      if (!name || shown.has(topic)) continue;
      const canvas = h("canvas", { class: "teleop-camera", role: "img", "aria-label": `The ${name} camera` });
      const entry = h("details", { open: !name.endsWith("wrist") }, h("summary", {}, name), canvas);
      body.insertBefore(entry, [...body.children].find((other) => other.textContent > name) ?? null);
      shown.add(topic);
      let leave: (() => void) | undefined;
      let due = 0;
      // A page that is behind draws only the newest.
      const show = (image: RosImage) => {
        cancelAnimationFrame(due);
        due = requestAnimationFrame(() => draw(canvas, image));
      };
      new IntersectionObserver((changes) => {
        leave?.();
        leave = changes.at(-1)?.isIntersecting ? bridge.subscribe<RosImage>(topic, show) : undefined;
      }).observe(canvas);
    }
    layout.showPanel(body, shown.size > 0);
  };
  bridge.onAdvertise.add(survey);
  robot.onLoad.add(survey);
  survey();
}

function draw(canvas: HTMLCanvasElement, { width, height, encoding, data }: RosImage): void {
  if (encoding !== "rgb8" || !data.length || data.length !== 3 * width * height) return;
  const pixels = new ImageData(width, height);
  for (let at = 0; at < pixels.data.length; at++) pixels.data[at] = at % 4 === 3 ? 255 : data[at - (at >> 2)]!;
  Object.assign(canvas, { width, height }).getContext("2d")?.putImageData(pixels, 0, 0);
}
