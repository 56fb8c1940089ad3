import { Play, Trash2, Undo2 } from "lucide";

import type { ArmMemory, ArmNearest } from "../../documents.gen";
import { button, controls, h, readout, setText, type Shell, singleClicks } from "../../shell";
import { coordinates, sendCommand, sendText, spoken } from "./documents";

/** The crates nearest to the gripper. Each keeps its row, so that a click lands on the crate it began on. */
export function addCratesPanel({ bridge, layout }: Shell): void {
  const [gripper, held] = [readout("Gripper at"), readout("Holding")];
  const heads = ["Crate", "Away", "x, y, z (m)"].map((text) => h("th", { scope: "col", class: "muted" }, text));
  const body = h("tbody");
  const table = h(
    "table",
    { class: "arm-crates small", "aria-label": "Nearest crates" },
    h("thead", {}, h("tr", {}, ...heads)),
    body,
  );
  layout.panel({ title: "Crates" }, h("div", {}, gripper.element, held.element), table);

  const rows = new Map<string, HTMLElement>();
  const rowFor = (name: string) => {
    // A button leaves nothing to interpret, so it needs no model, and works whatever the state of the key.
    const text = `Pick up ${spoken(name)}`;
    const pick = button("Pick up", () => sendCommand(bridge, { text, offline: true }), { kind: "chip" });
    pick.ariaLabel = text;
    const cells = [
      h("th", { scope: "row" }, name.replace("crate_", "")),
      h("td", { class: "value" }),
      h("td", { class: "value muted" }),
      h("td", { class: "needs-control" }, pick),
    ];
    return rows.set(name, h("tr", {}, ...cells)).get(name)!;
  };
  bridge.subscribe<ArmNearest>("arm/nearest", (nearest) => {
    gripper.set(coordinates(nearest.gripper_m));
    held.set(spoken(nearest.held) || "nothing");
    const shown = nearest.crates.map(({ name, distance_m, position_m }) => {
      const item = rows.get(name) ?? rowFor(name);
      setText(item.children[1]!, `${distance_m.toFixed(2)}\u00a0m`);
      setText(item.children[2]!, coordinates(position_m));
      return item;
    });
    if (shown.some((item, index) => item !== body.children[index])) body.replaceChildren(...shown);
  });
}

export function addMemoryPanel({ bridge, layout }: Shell, tab?: string): void {
  const remark = h("p", { class: "muted" });
  const list = h("ul", { class: "list arm-memory", "aria-label": "Stored movements" });
  const undo = h("div", { class: "row arm-undo needs-control" });
  singleClicks(layout.panel({ title: "Memory", tab, collapsed: true }, remark, list, undo));

  bridge.subscribe<ArmMemory>("arm/memory", ({ notice, movements, deleted = [] }) => {
    setText(remark, notice || (movements.length ? "" : "Movements that succeed are kept here."));
    remark.className = notice ? "bad" : "muted";
    remark.hidden = !remark.textContent;
    const items = movements.map(({ id, command, planner, done }) => {
      const act = (verb: string, topic: string, icon: typeof Play) =>
        controls(
          button(`${verb}: ${command}`, () => sendText(bridge, topic, id), { icon, compact: true, kind: "quiet" }),
        );
      const words = h("span", { class: "grow", title: `“${command}”, planned by ${planner}` }, done || command);
      return h("li", {}, words, act("Replay", "arm/memory/replay", Play), act("Delete", "arm/memory/delete", Trash2));
    });
    list.replaceChildren(...items);
    const [last] = deleted;
    undo.hidden = !last;
    if (last)
      undo.replaceChildren(
        h("span", { class: "grow muted", title: last.command }, `Deleted “${last.done || last.command}”`),
        button("Undo", () => sendText(bridge, "arm/memory/restore", last.id), { icon: Undo2 }),
      );
  });
}
