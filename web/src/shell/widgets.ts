import { createElement, type IconNode, SendHorizontal } from "lucide";

import type { Bridge, Setting } from "./bridge";
import { type Child, h, setText } from "./dom";

/** An element that shows a value. */
export interface Widget<T> {
  element: HTMLElement;
  set(value: T): void;
}

/** A widget whose value the user can change. `onChange` does not fire for `set`. */
export interface Input<T> extends Widget<T> {
  onChange?: (value: T) => void;
}

export function icon(shape: IconNode): SVGElement {
  return createElement(shape, { class: "icon", "aria-hidden": "true" });
}

export interface ButtonOptions {
  icon?: IconNode;
  /** Show only the icon. The label remains its name and tooltip. */
  compact?: boolean;
  kind?: "primary" | "danger" | "quiet" | "chip";
}

export function button(label: string, onClick: () => unknown, options: ButtonOptions = {}): HTMLButtonElement {
  const element = h("button", { type: "button", class: `button ${options.kind ?? ""}`, onclick: () => onClick() });
  relabel(element, label, options);
  return element;
}

export function relabel(element: HTMLButtonElement, label: string, options: ButtonOptions): void {
  if (element.getAttribute("aria-label") === label) return;
  element.setAttribute("aria-label", label);
  element.classList.toggle("compact", options.compact ?? false);
  element.title = options.compact ? label : "";
  element.replaceChildren(...(options.icon ? [icon(options.icon)] : []));
  if (!options.compact) element.append(h("span", { class: "label" }, label));
}

export function toggle(label: string, value = false, onChange?: (on: boolean) => void): Input<boolean> {
  const box = h("input", { type: "checkbox", role: "switch", checked: value });
  const input: Input<boolean> = {
    element: h("label", { class: "toggle" }, h("span", {}, label), box),
    set: (on) => (box.checked = on),
    onChange,
  };
  box.onchange = () => input.onChange?.(box.checked);
  return input;
}

export interface SliderOptions {
  min: number;
  max: number;
  step: number;
  value: number;
  format?: (value: number) => string;
  /** Report every value of a drag, not only the last. */
  continuous?: boolean;
}

// After a drag, news of the old value is still on its way.
const SETTLE_MS = 400;
// A finger that has gone this far is sliding or scrolling.
const INTENT_PX = 8;

export function slider(label: string, options: SliderOptions, onChange?: (value: number) => void): Input<number> {
  const { min, max, step, value, format = String } = options;
  const range = h("input", { type: "range", "aria-label": label, min, max, step, value });
  const text = h("span", { class: "value" });
  let shown = value;
  const show = (next: number) => {
    range.valueAsNumber = shown = next;
    setText(text, format(shown));
    range.setAttribute("aria-valuetext", format(shown));
    range.style.setProperty("--filled", `${(100 * (shown - min)) / (max - min)}%`);
  };
  // From a press until a moment after its release the thumb is the user's, and `set` waits.
  let held = false;
  let waiting: number | undefined;
  let settling: number | undefined;
  const input: Input<number> = {
    element: h("label", { class: "slider" }, h("span", {}, label), text, range),
    set(next) {
      waiting = held ? next : undefined;
      if (!held) show(next);
    },
    onChange,
  };
  let finger: { x: number; y: number; intent?: "slide" | "scroll"; over?: number } | undefined;
  let moved = false;
  const release = ({ type }: Event) => {
    if (type === "touchend" && !finger?.intent && finger?.over !== undefined) {
      move(finger.over);
      report();
    }
    finger = undefined;
    clearTimeout(settling);
    settling = window.setTimeout(() => {
      held = false;
      if (waiting !== undefined) input.set(waiting);
    }, SETTLE_MS);
  };
  const report = () => {
    if (!moved) return;
    [moved, waiting] = [false, undefined];
    input.onChange?.(shown);
  };
  const move = (next: number) => {
    moved = true;
    show(next);
    if (options.continuous) report();
  };
  range.onpointerdown = ({ pointerType, clientX: x, clientY: y }) => {
    held = true;
    finger = pointerType === "touch" ? { x, y } : undefined;
    clearTimeout(settling);
  };
  range.addEventListener("touchmove", ({ targetTouches: [touch] }) => {
    if (!finger || !touch) return;
    const [across, down] = [Math.abs(touch.clientX - finger.x), Math.abs(touch.clientY - finger.y)];
    if (Math.max(across, down) > INTENT_PX) finger.intent ??= across > down ? "slide" : "scroll";
  });
  // A finger's pointer may be cancelled while it still drags the thumb. Its touch is not.
  range.onpointercancel = range.onpointerup = (event) => event.pointerType !== "touch" && release(event);
  for (const type of ["touchend", "touchcancel", "contextmenu"]) range.addEventListener(type, release);
  range.oninput = () => {
    if (!finger || finger.intent === "slide") return move(range.valueAsNumber);
    // The browser moves the thumb to a finger as it lands, though it may only be about to scroll the panel.
    finger.over = range.valueAsNumber;
    show(shown);
  };
  range.onchange = report;
  show(value);
  return input;
}

/** One of a few values, each with its label. */
export function choice<T>(label: string, options: readonly [T, string][], onChange?: (value: T) => void): Input<T> {
  const buttons = options.map(([value, text]) => {
    const choose = () => {
      input.set(value);
      input.onChange?.(value);
    };
    return h("button", { type: "button", "aria-pressed": "false", onclick: choose }, text);
  });
  const input: Input<T> = {
    element: h("div", { class: "choice", role: "group", "aria-label": label }, ...buttons),
    set: (chosen) => options.forEach(([value], i) => buttons[i]!.setAttribute("aria-pressed", `${value === chosen}`)),
    onChange,
  };
  return input;
}

/** A label and a value on one line. */
export function readout(label: string, value = "–"): Widget<string> {
  const text = h("span", { class: "value", "data-readout": label }, value);
  return { element: h("div", { class: "readout" }, h("span", {}, label), text), set: (next) => setText(text, next) };
}

/** A fraction from 0 to 1, or undefined when the end is not known. */
export function progress(label: string): Widget<number | undefined> {
  const element = h("progress", { "aria-label": label, max: 1 });
  return { element, set: (done) => (done === undefined ? element.removeAttribute("value") : (element.value = done)) };
}

export interface CommandBox extends HTMLFormElement {
  /** Put a refused command back to be corrected, if it was the last one typed here and nothing has been typed since. */
  offer(text: string): void;
}

/** A line of text that is sent with Enter or its button. The up and down arrows recall earlier lines. */
export function commandBox(label: string, placeholder: string, onSend: (text: string) => void): CommandBox {
  const field = h("input", { type: "text", "aria-label": label, placeholder, autocomplete: "off", maxlength: 2000 });
  const sent: string[] = [];
  let [recalled, draft] = [0, ""];
  const send = (event: Event) => {
    event.preventDefault();
    const text = field.value.trim();
    field.value = "";
    if (!text) return;
    if (text !== sent.at(-1)) sent.push(text);
    recalled = sent.length;
    onSend(text);
  };
  field.onkeydown = (event) => {
    const next = recalled + ({ ArrowUp: -1, ArrowDown: 1 }[event.key] ?? NaN);
    if (!(next >= 0 && next <= sent.length)) return;
    event.preventDefault();
    if (recalled === sent.length) draft = field.value;
    field.value = sent[(recalled = next)] ?? draft;
  };
  const offer = (text: string) => {
    if (field.value || text !== sent.at(-1)) return;
    field.value = text;
    // Selected, so that typing something else replaces it.
    if (document.activeElement === field) field.select();
  };
  const submit = h("button", { class: "button primary compact", "aria-label": "Send" }, icon(SendHorizontal));
  return Object.assign(h("form", { class: "row command-box", onsubmit: send }, field, submit), { offer });
}

export function row(...children: Child[]): HTMLElement {
  return h("div", { class: "row" }, ...children);
}

const DOUBLE_TAP = { ms: 500, px: 24 };

/** For buttons that change when one is pressed: the second half of a double click would land on its successor. */
export function singleClicks<T extends HTMLElement>(element: T): T {
  let last = { timeStamp: -Infinity, x: 0, y: 0 };
  const dropRepeat = (event: PointerEvent) => {
    const near = Math.hypot(event.x - last.x, event.y - last.y) < DOUBLE_TAP.px;
    const doubleTap = event.pointerType === "touch" && near && event.timeStamp - last.timeStamp < DOUBLE_TAP.ms;
    last = event;
    if (event.detail > 1 || doubleTap) event.stopPropagation();
  };
  (element as HTMLElement).addEventListener("click", dropRepeat, { capture: true });
  return element;
}

/** Whatever commands the robot. Visitors and replays do not show it, and it is dimmed while disconnected. */
export function controls(...children: Child[]): HTMLElement {
  return h("div", { class: "stack needs-control" }, ...children);
}

/** Tie an input to a node's parameter, both ways. A refused value springs back. */
export function bound<T extends Setting>(bridge: Bridge, parameter: string, input: Input<T>): HTMLElement {
  bridge.watchParameter<T>(parameter, (value) => input.set(value));
  input.onChange = (value) => bridge.setParameter(parameter, value);
  return input.element;
}
