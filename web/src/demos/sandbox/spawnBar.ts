import { Box, Circle, Cylinder, type IconNode, Pyramid } from "lucide";

import { h, icon, type Shell } from "../../shell";
import type { Mouse } from "./mouse";
import { type SandboxState, STATE } from "./state";

const ICONS: Record<string, IconNode | undefined> = { cube: Box, sphere: Circle, cylinder: Cylinder, pyramid: Pyramid };

/** The tiles stand exactly where the node looks for a pinch. */
export function addSpawnBar({ bridge, layout }: Shell, mouse: Mouse): void {
  const bar = h("div", { class: "sandbox-tiles", role: "group", "aria-label": "Spawn" });
  layout.overlay.append(bar);
  bridge.subscribe<SandboxState>(STATE, ({ tiles }) => {
    tiles.forEach(({ shape, color, box: [left, top, width, height], hovered }, place) => {
      if (!bar.children[place]) {
        const onclick = () => mouse.click([left + width / 2, top + height / 2]);
        const label = { type: "button", "aria-label": `Spawn a ${color} ${shape}`, "data-color": color, onclick };
        bar.append(h("button", label, icon(ICONS[shape] ?? Box), h("span", {}, shape)));
      }
      const tile = bar.children[place] as HTMLElement;
      tile.classList.toggle("hovered", hovered);
      tile.style.inset = [top, 1 - left - width, 1 - top - height, left].map((share) => `${100 * share}%`).join(" ");
    });
  });
}
