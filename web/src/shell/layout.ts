import { type IconNode, Keyboard, OctagonX, PanelRight } from "lucide";

import type { Frame } from "./cameras";
import { type Child, h, setText } from "./dom";
import { Keys } from "./keys";
import { Signal } from "./signal";
import { type PanelOptions, Tabs } from "./tabs";
import { button } from "./widgets";

const TOAST_MS = 7000;
const MOST_TOASTS = 3;

/**
 * Everything around the picture. The bar and the foot are always on show, so the foot holds Stop and the last result.
 * All else is in panels, one tab at a time. The picture is framed in what these leave.
 */
export class Layout {
  readonly canvas = h("canvas", { class: "stage", tabindex: 0, role: "img", "aria-label": "The robot, in 3D" });
  /** Over the picture and under the panels, for labels. It takes no clicks. */
  readonly overlay = h("div", { class: "overlay" });
  readonly badge = h("span", { class: "badge card muted small", role: "status", "aria-label": "Connection" });
  readonly cameraSlot = h("div", { class: "cameras card" });
  readonly tools = h("div", { class: "tools card" });
  /** In the bar, for each camera or microphone that is on. */
  readonly devices = h("div", { class: "devices" });
  readonly tabs = new Tabs();
  readonly onResize = new Signal<Frame>();

  readonly #keys = new Keys();
  readonly #foot = h("div", { class: "foot card stack" });
  readonly #title = h("span", { class: "demo-title" });
  readonly #statements = h("div", { role: "alert" });
  readonly #toasts = h("div", { role: "log", "aria-label": "Messages" });
  readonly #caption = h("p", { class: "caption", role: "status", "aria-label": "Caption" });
  readonly #clear = h(
    "div",
    { class: "clear" },
    h("div", { class: "notices" }, this.#statements, this.#toasts),
    this.#caption,
  );

  /** Stop was pressed, the window lost the focus, or a dialog opened: let go of whatever a key or a finger holds. */
  readonly onKeysLost = this.#keys.onLost;

  constructor() {
    const togglePanels = () => this.tabs.toggle();
    this.addTool("Show or hide the panels", PanelRight, togglePanels, "wide-only");
    this.addTool("Keyboard shortcuts", Keyboard, () => this.#keys.showHelp(), "wide-only");
    const name = h("h1", {}, h("img", { src: "icon.svg", alt: "" }), h("span", { class: "wide-only" }, "robolab"));
    const brand = h("div", { class: "brand" }, name, this.badge);
    name.append(this.#title);
    const bar = h("header", { class: "bar" }, brand, this.devices, this.cameraSlot, this.tools);
    const chrome = h("main", { class: "chrome" }, bar, this.#clear, this.#foot, this.tabs.nav, this.tabs.sheet);
    document.body.prepend(this.canvas, this.overlay, chrome);

    const observer = new ResizeObserver(() => this.onResize.emit(this.frame));
    for (const element of [this.#clear, this.canvas]) observer.observe(element);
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

  addTool(label: string, icon: IconNode, action: () => unknown, className: string): void {
    this.tools.appendChild(button(label, action, { icon, compact: true, kind: "quiet" })).classList.add(className);
  }

  /** Add a panel to a tab, and return its body. */
  panel(options: PanelOptions, ...children: Child[]): HTMLElement {
    return this.tabs.add(options, children);
  }

  /** Hide the panel that has this body, or bring it back. */
  showPanel(body: HTMLElement, shown: boolean): void {
    body.closest("section")!.hidden = !shown;
  }

  /** Add to the foot, which has room for about three rows. What has the class "spare" goes when room is short. */
  foot(title: string, ...children: Child[]): HTMLElement {
    return this.#foot.appendChild(h("section", { class: "stack", "aria-label": title }, ...children));
  }

  /** Show `element` only while one of these tabs is chosen. */
  onlyIn(names: string[], element: HTMLElement): HTMLElement {
    const show = (chosen: string) => element.classList.toggle("elsewhere", !names.includes(chosen));
    this.tabs.onChange.add(show);
    show(this.tabs.chosen);
    return element;
  }

  /** The Stop button, for the foot, and Esc with it. Whatever is held lets go first, or it would move the robot again. */
  stopButton(action: () => unknown): HTMLElement {
    const stop = () => {
      this.onKeysLost.emit();
      action();
    };
    this.shortcut("Escape", "Stop, and leave the command box", stop);
    const element = button("Stop", stop, { kind: "danger", icon: OctagonX });
    // A second finger makes no click.
    element.onpointerdown = ({ isPrimary }) => isPrimary || stop();
    element.classList.add("needs-control");
    return element;
  }

  /** A statement that stays until its `subject` is stated again, or withdrawn with no text. */
  state(subject: string, text?: string, kind: "info" | "error" = "error"): void {
    const shown = this.#statements.querySelector(`[data-subject="${subject}"]`);
    if (!text) return shown?.remove();
    const statement = shown ?? this.#statements.appendChild(h("p", { "data-subject": subject }));
    statement.className = `notice card ${kind}`;
    setText(statement, text);
  }

  /** A message that passes. */
  toast(text: string, kind: "info" | "error" = "info"): void {
    const toast: HTMLElement = h("p", { class: `notice card ${kind}`, onclick: () => toast.remove() }, text);
    for (const other of [...this.#toasts.children]) if (other.textContent === toast.textContent) other.remove();
    if (this.#toasts.childElementCount >= MOST_TOASTS) this.#toasts.firstElementChild?.remove();
    this.#toasts.append(toast);
    setTimeout(() => toast.remove(), TOAST_MS);
  }

  /** A subtitle at the foot of the picture, until the next. No text takes it away. */
  caption(text = ""): void {
    setText(this.#caption, text);
  }

  /**
   * Run `action` on a key, named as in `KeyboardEvent.key`, unless a dialog is open or the focused control uses it.
   * "Escape" works in a text field too, "Delete" also answers to Backspace, and "Ctrl+z" to a Mac's ⌘Z.
   */
  shortcut(key: string, description: string, action: () => unknown): void {
    this.#keys.add(key, description, action);
  }

  /** List keys that a demo handles itself. */
  describeKeys(keys: string, description: string): void {
    this.#keys.describe(keys, description);
  }
}
