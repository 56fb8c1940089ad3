import { ChevronDown, Keyboard, PanelsTopLeft } from "lucide";

import type { Frame } from "./cameras";
import { type Child, h, isTaken, setText } from "./dom";
import { Signal } from "./signal";
import { button, icon } from "./widgets";

export interface PanelOptions {
  title: string;
  /** On a desktop. A phone shows the side panels one at a time, as tabs, over those of the bottom. */
  dock: "left" | "right" | "bottom";
  /** Only for those who may command the robot. */
  control?: boolean;
  collapsed?: boolean;
}

const TOAST_MS = 7000;
const MOST_TOASTS = 3;

/** Everything around the picture: the bar, the panels, statements, passing messages and keyboard shortcuts. */
export class Layout {
  readonly canvas = h("canvas", { class: "stage", tabindex: 0, role: "img", "aria-label": "The robot, in 3D" });
  /** Over the picture and under the panels, for labels. It takes no clicks. */
  readonly overlay = h("div", { class: "overlay" });
  readonly badge = h("span", { class: "badge", role: "status", "aria-label": "Connection" });
  readonly cameraSlot = h("div", { class: "cameras" });
  readonly onResize = new Signal<Frame>();

  readonly #title = h("span", { class: "demo-title" });
  readonly #docks = {
    left: h("div", { class: "dock left" }),
    right: h("div", { class: "dock right" }),
    bottom: h("div", { class: "dock bottom" }),
  };
  readonly #tabs = h("nav", { class: "tabs", "aria-label": "Panels" });
  readonly #statements = h("div", { class: "stack", role: "alert" });
  readonly #toasts = h("div", { class: "stack", role: "log", "aria-label": "Messages" });
  readonly #clear = h("div", { class: "clear" }, h("div", { class: "notices" }, this.#statements, this.#toasts));
  readonly #keyList = h("dl");
  readonly #shortcuts = new Map<string, () => void>();

  constructor() {
    const help = h("dialog", { class: "help", "aria-label": "Keyboard shortcuts" });
    help.append(
      h("h2", {}, "Keyboard shortcuts"),
      this.#keyList,
      button("Close", () => help.close()),
    );
    const togglePanels = () => document.body.classList.toggle("bare");
    const tools = h(
      "div",
      { class: "tools" },
      button("Show or hide the panels", togglePanels, { icon: PanelsTopLeft, compact: true, kind: "quiet" }),
      button("Keyboard shortcuts", () => help.showModal(), { icon: Keyboard, compact: true, kind: "quiet" }),
    );
    const brand = h("h1", {}, h("img", { src: "icon.svg", alt: "" }), "robolab", this.#title);
    const bar = h("header", { class: "bar" }, h("div", { class: "brand" }, brand, this.badge), this.cameraSlot, tools);
    const chrome = h("main", { class: "chrome" }, bar, this.#clear, ...Object.values(this.#docks), this.#tabs);
    document.body.append(this.canvas, this.overlay, chrome, help);

    const observer = new ResizeObserver(() => this.onResize.emit(this.frame));
    for (const element of [this.#clear, this.canvas]) observer.observe(element);
    addEventListener("keydown", (event) => {
      const action = this.#shortcuts.get(event.key.toLowerCase());
      if (!action || event.repeat || isTaken(event) || help.open) return;
      event.preventDefault();
      action();
    });
    this.shortcut("?", "Show these shortcuts", () => help.showModal());
    this.shortcut("\\", "Show or hide the panels", togglePanels);
    this.describeKeys("Shift + arrows, + and −", "Orbit and zoom, with the picture focused");
  }

  get frame(): Frame {
    return this.#clear.getBoundingClientRect();
  }

  setTitle(title: string): void {
    setText(this.#title, title);
    document.title = `${title} · robolab`;
  }

  /** Add a panel, and return its body. */
  panel({ title, dock, control, collapsed }: PanelOptions, ...children: Child[]): HTMLElement {
    const body = h("div", { class: "panel-body stack" }, ...children);
    const access = control ? "needs-control" : "";
    const panel = h("section", { class: `panel ${access}`, "aria-label": title }, body);
    this.#docks[dock].append(panel);
    if (dock === "bottom") return body;

    const heading = h("button", { type: "button", "aria-expanded": `${!collapsed}` }, title, icon(ChevronDown));
    heading.onclick = () => heading.setAttribute("aria-expanded", `${!panel.classList.toggle("collapsed")}`);
    panel.classList.toggle("collapsed", collapsed ?? false);
    panel.prepend(h("h2", {}, heading));
    const tab = h("button", { type: "button", class: access, "aria-pressed": "false" }, title);
    tab.onclick = () => {
      const open = !panel.classList.contains("open");
      for (const other of document.querySelectorAll(".panel")) other.classList.toggle("open", open && other === panel);
      for (const other of this.#tabs.children) other.setAttribute("aria-pressed", `${open && other === tab}`);
    };
    this.#tabs.append(tab);
    return body;
  }

  /** A statement that stays until its `subject` is stated again, or withdrawn with no text. */
  state(subject: string, text?: string, kind: "info" | "error" = "error"): void {
    const shown = this.#statements.querySelector(`[data-subject="${subject}"]`);
    if (!text) shown?.remove();
    else if (shown) setText(shown, text);
    else this.#statements.append(h("p", { class: `notice ${kind}`, "data-subject": subject }, text));
  }

  /** A message that passes. */
  toast(text: string, kind: "info" | "error" = "info"): void {
    const toast: HTMLElement = h("p", { class: `notice ${kind}`, onclick: () => toast.remove() }, text);
    for (const other of [...this.#toasts.children]) if (other.textContent === text) other.remove();
    if (this.#toasts.childElementCount >= MOST_TOASTS) this.#toasts.firstElementChild?.remove();
    this.#toasts.append(toast);
    setTimeout(() => toast.remove(), TOAST_MS);
  }

  /** Run `action` on a key, named as in `KeyboardEvent.key`, unless the focused control uses that key. */
  shortcut(key: string, description: string, action: () => unknown): void {
    this.#shortcuts.set(key.toLowerCase(), action);
    this.describeKeys(key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key, description);
  }

  /** List keys that a demo handles itself. */
  describeKeys(keys: string, description: string): void {
    this.#keyList.append(h("dt", {}, h("kbd", {}, keys)), h("dd", {}, description));
  }
}
