import { h, isTaken, isTyping } from "./dom";
import { Signal } from "./signal";
import { button } from "./widgets";

// A Mac's "delete" key reports Backspace.
const SAME_AS: Record<string, string | undefined> = { backspace: "delete" };
const NAMES: Record<string, string | undefined> = {
  " ": "Space",
  Escape: "Esc",
  Delete: "Delete or Backspace",
  "Ctrl+z": "Ctrl or ⌘ + Z",
  ArrowLeft: "←",
  ArrowRight: "→",
};

/** A control that was clicked would keep the focus, and then take the next Space for itself. */
function dropFocusAfterClicks(): void {
  let byPointer = false;
  const drop = (selector: string) => () => {
    const focused = document.activeElement;
    if (byPointer && focused instanceof HTMLElement && focused.matches(selector)) focused.blur();
  };
  addEventListener("pointerdown", () => (byPointer = true), true);
  addEventListener("keydown", () => (byPointer = false), true);
  for (const type of ["pointerup", "click"])
    addEventListener(type, drop("button, summary, a, [type=checkbox], [type=radio]"), true);
  addEventListener("change", drop("select"), true);
  // A clicked canvas keeps the focus for its own keys, but needs no frame to show it.
  addEventListener(
    "focusin",
    ({ target }) => target instanceof HTMLCanvasElement && target.classList.toggle("clicked", byPointer),
  );
}

/** Who gets a key press: an open dialog first, then the focused control, then a shortcut. */
export class Keys {
  /** Keys that are down will not be heard from again, or must no longer count. */
  readonly onLost = new Signal();

  readonly #list = h("dl", { class: "terms" });
  readonly #dialog = h("dialog", { class: "help card", "aria-label": "Keyboard shortcuts" });
  readonly #shortcuts = new Map<string, () => unknown>();

  constructor() {
    const close = button("Close", () => this.#dialog.close());
    this.#dialog.append(
      h("header", { class: "row" }, h("h2", { class: "grow" }, "Keyboard shortcuts"), close),
      this.#list,
    );
    document.body.append(this.#dialog);
    dropFocusAfterClicks();
    // The document hears a key before the window does, where every demo listens.
    document.addEventListener("keydown", (event) => document.querySelector("dialog[open]") && event.stopPropagation());
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("blur", () => this.onLost.emit());
    this.add("?", "Show these shortcuts", () => this.showHelp());
  }

  showHelp(): void {
    this.onLost.emit();
    this.#dialog.showModal();
  }

  add(key: string, description: string, action: () => unknown): void {
    this.#shortcuts.set(key.toLowerCase(), action);
    this.describe(NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key), description);
  }

  describe(keys: string, description: string): void {
    this.#list.append(h("dt", {}, h("kbd", {}, keys)), h("dd", {}, description));
  }

  #press(event: KeyboardEvent): void {
    const key = event.key.toLowerCase();
    const withCtrl = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey;
    if (key === "escape" && isTyping(event) && !event.isComposing) (event.target as HTMLElement).blur();
    const action = this.#shortcuts.get(key === "escape" || !withCtrl ? (SAME_AS[key] ?? key) : `ctrl+${key}`);
    if (!action || event.repeat || event.isComposing) return;
    // Escape stops a robot, which must not depend on where the focus is.
    if (key !== "escape" && (withCtrl ? isTyping(event) : isTaken(event))) return;
    event.preventDefault();
    action();
  }
}
