import type { Frame, Shell } from "../../shell";
import { type SandboxState, STATE } from "./state";

// A fingertip in the camera's lowest fifth has its palm out of the picture. That part of the node's screen, and the
// strip above the tiles, hang over the window's edges, which makes everything else this much larger.
const ZOOM = 1.3;
const ABOVE_TILES = 0.04;
// A narrower screen would hold only the middle of the stage.
const LEAST_ASPECT = 0.7;

/**
 * Where the node's screen lies on the page, and the camera that matches it.
 *
 * The node has one camera, whose shape the controlling page chooses. Any other page fits the whole of it in, so
 * that the tiles, the hand's ring and the objects agree everywhere.
 */
export class Screen {
  readonly #shell: Shell;
  #camera: SandboxState["camera"] | undefined;

  constructor(shell: Shell) {
    this.#shell = shell;
    const { bridge, layout, stage } = shell;
    stage.cameras.controls.enabled = false;
    const pose = () => {
      const { position_m: position, field_of_view_deg: fovDeg } = this.#camera!;
      return { position, fovDeg, target: [0, 0, 0] as [number, number, number] };
    };
    const changed = () => {
      const { x, y, width, height } = this.drawn;
      for (const [name, pixels] of Object.entries({ x, y, width, height }))
        layout.overlay.style.setProperty(`--screen-${name}`, `${pixels}px`);
      stage.cameras.select(stage.cameras.view?.name);
    };
    layout.onResize.add(changed);
    bridge.subscribe<SandboxState>(STATE, ({ camera }) => {
      const before = this.#camera;
      this.#camera = camera;
      if (!before) stage.cameras.setViews([{ name: "Sandbox", pose, glideMs: 40, frame: () => this.drawn }]);
      if (before?.aspect !== camera.aspect) changed();
    });
  }

  /** Where this page would have it. */
  get wanted(): Frame {
    const room = this.#room;
    const height = Math.min(ZOOM * room.height, room.width / LEAST_ASPECT);
    return this.#place(room.width, height);
  }

  /** Where it is, in the shape that the node has now. */
  get drawn(): Frame {
    const { wanted } = this;
    const aspect = this.#camera?.aspect ?? wanted.width / wanted.height;
    const height = Math.min(wanted.height, wanted.width / aspect);
    return this.#place(aspect * height, height);
  }

  get #room(): Frame {
    const { x, y, width, height } = this.#shell.layout.frame;
    return { x, y, width: Math.max(width, 1), height: Math.max(height, 1) };
  }

  #place(width: number, height: number): Frame {
    const room = this.#room;
    const spare = room.height - height;
    return {
      x: room.x + (room.width - width) / 2,
      y: room.y + Math.max(spare / 2, -ABOVE_TILES * height),
      width,
      height,
    };
  }
}

/** The CSS for a place in the overlay, from its shares of the node's screen. */
export function onScreen(right: number, down: number): { left: string; top: string } {
  return {
    left: `calc(var(--screen-x) + ${right} * var(--screen-width))`,
    top: `calc(var(--screen-y) + ${down} * var(--screen-height))`,
  };
}
