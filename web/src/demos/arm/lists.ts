import { Play, Trash2 } from "lucide";

import { button, h, readout, setText, type Shell } from "../../shell";
import { coordinates, type Memory, type Nearest, sendText, spoken } from "./documents";

function forControl(element: HTMLElement): HTMLElement {
  element.classList.add("needs-control");
  return element;
}

/** The crates nearest to the gripper. Each keeps its row, so that a click lands on the crate it began on. */
export function addCratesPanel({ bridge, layout }: Shell): void {
  const [gripper, held] = [readout("Gripper at"), readout("Holding")];
  const list = h("ol", { class: "list arm-crates", "aria-label": "Nearest crates" });
  layout.panel({ title: "Crates", dock: "right" }, h("div", {}, gripper.element, held.element), list);

  const rows = new Map<string, HTMLElement>();
  const rowFor = (name: string) => {
    const pick = forControl(button("Pick up", () => sendText(bridge, "arm/command", `Pick up ${spoken(name)}`)));
    pick.setAttribute("aria-label", `Pick up ${spoken(name)}`);
    const cells = [
      h("b", {}, name.replace("crate_", "")),
      h("span", { class: "value" }),
      h("span", { class: "value muted" }),
    ];
    return rows.set(name, h("li", {}, ...cells, pick)).get(name)!;
  };
  bridge.subscribe<Nearest>("arm/nearest", (nearest) => {
    gripper.set(coordinates(nearest.gripper_m));
    held.set(spoken(nearest.held) || "nothing");
    const shown = nearest.crates.map(({ name, distance_m, position_m }) => {
      const item = rows.get(name) ?? rowFor(name);
      setText(item.children[1]!, `${distance_m.toFixed(2)}\u00a0m`);
      setText(item.children[2]!, coordinates(position_m));
      return item;
    });
    if (shown.some((item, index) => item !== list.children[index])) list.replaceChildren(...shown);
  });
}

export function addMemoryPanel({ bridge, layout }: Shell): void {
  const remark = h("p", { class: "muted" });
  const list = h("ul", { class: "list arm-memory", "aria-label": "Stored movements" });
  layout.panel({ title: "Memory", dock: "left" }, remark, list);
  bridge.subscribe<Memory>("arm/memory", ({ notice, movements }) => {
    setText(remark, notice || (movements.length ? "" : "Movements that succeed are kept here."));
    remark.className = notice ? "bad" : "muted";
    remark.hidden = !remark.textContent;
    const items = movements.map(({ id, command, planner }) => {
      const act = (verb: string, topic: string, icon: typeof Play) =>
        forControl(
          button(`${verb}: ${command}`, () => sendText(bridge, topic, id), { icon, compact: true, kind: "quiet" }),
        );
      const words = h("span", { class: "grow", title: `Planned by: ${planner}` }, command);
      return h("li", {}, words, act("Replay", "arm/memory/replay", Play), act("Delete", "arm/memory/delete", Trash2));
    });
    list.replaceChildren(...items);
  });
}
