export type Child = Node | string | false | undefined;

type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

/** An element. "onclick" and the like add listeners, and strings become text, never markup. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/** Leaves unchanged text alone, which spares the browser a layout and a screen reader a repeat. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Call `start` whenever `element` comes into view, and what that returns when it leaves. */
export function whileSeen(element: Element, start: () => (() => void)[]): void {
  let stops: (() => void)[] = [];
  new IntersectionObserver((changes) => {
    for (const stop of stops) stop();
    stops = changes.at(-1)?.isIntersecting ? start() : [];
  }).observe(element);
}

/** Whether a key press goes to a field that takes text. */
export function isTyping({ target }: KeyboardEvent): boolean {
  const fields = "textarea, select, input:not([type=range], [type=checkbox], [type=radio])";
  return target instanceof Element && target.matches(fields);
}

/** Whether a key press belongs to the focused control or to the browser, and so is not a shortcut. */
export function isTaken(event: KeyboardEvent): boolean {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return true;
  const matches = (selector: string) => event.target instanceof Element && event.target.matches(selector);
  if (event.key === " " || event.key === "Enter") return matches("button, summary, a, input:not([type=range])");
  return /^(Arrow|Home|End|Page)/.test(event.key) && matches("input:not([type=checkbox])");
}

/** "1:05" */
export function minutes(timeS: number): string {
  const whole = Math.max(0, Math.floor(timeS));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** With no "-0.0", which a value at rest would flicker through. */
export function fixed(value: number, digits: number): string {
  return (Number(value.toFixed(digits)) + 0).toFixed(digits);
}

/** With a capital letter first. */
export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
