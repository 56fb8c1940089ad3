import { type Child, h } from "./dom";
import { Signal } from "./signal";

export interface PanelOptions {
  title: string;
  /** The tab that it shares with other panels, under a heading that folds. Left out, it heads the tab `title`. */
  tab?: string;
  /** Only for those who may command the robot. */
  control?: boolean;
  collapsed?: boolean;
}

const PHONE = matchMedia("(width <= 560px), (width <= 980px) and (orientation: portrait)");

/** The tabs, and the sheet that holds the chosen one's panels: beside the picture or, on a phone, under it. */
export class Tabs {
  readonly nav = h("nav", { class: "tabs choice card", "aria-label": "Panels" });
  readonly sheet = h("div", { class: "sheet card" });
  /** With the chosen tab's name. A tab stays chosen while the sheet is shut. */
  readonly onChange = new Signal<string>();

  readonly #tabs = new Map<string, { button: HTMLElement; page: HTMLElement }>();
  #chosen: string | undefined;
  #open = false;

  constructor() {
    const arrange = () => {
      document.body.dataset.layout = PHONE.matches ? "phone" : "wide";
      this.#show(!PHONE.matches);
    };
    PHONE.onchange = arrange;
    arrange();
  }

  /** Until one is chosen, the first that this viewer has. */
  get chosen(): string {
    const offered = [...this.#tabs].find(([, { button }]) => getComputedStyle(button).display !== "none");
    return this.#chosen ?? offered?.[0] ?? "";
  }

  /** The sheet stays as it is, open or shut. */
  choose(name: string): void {
    this.#chosen = name;
    this.#show();
  }

  toggle(): void {
    this.#show(!this.#open);
  }

  add({ title, tab, control = false, collapsed = false }: PanelOptions, children: Child[]): HTMLElement {
    const { button, page } = this.#tabs.get(tab ?? title) ?? this.#addTab(tab ?? title);
    const body = h("div", { class: "stack" }, ...children);
    const content = tab ? h("details", { open: !collapsed }, h("summary", {}, title), body) : body;
    const panel = h("section", { class: control ? "panel needs-control" : "panel", "aria-label": title }, content);
    if (tab) page.append(panel);
    else page.prepend(panel);
    button.classList.toggle("needs-control", !page.querySelector(".panel:not(.needs-control)"));
    this.#show();
    return body;
  }

  #addTab(name: string) {
    const onclick = () => {
      this.#open = !(PHONE.matches && this.#open && this.chosen === name);
      this.choose(name);
      this.sheet.scrollTop = 0;
    };
    const button = this.nav.appendChild(h("button", { type: "button", onclick }, name));
    const tab = { button, page: this.sheet.appendChild(h("div")) };
    this.#tabs.set(name, tab);
    return tab;
  }

  #show(open = this.#open): void {
    const { chosen } = this;
    this.#open = open;
    document.body.classList.toggle("sheet-open", open && chosen !== "");
    for (const [name, { button, page }] of this.#tabs) {
      button.setAttribute("aria-pressed", `${name === chosen}`);
      button.setAttribute("aria-expanded", `${open && name === chosen}`);
      page.hidden = name !== chosen;
    }
    this.onChange.emit(chosen);
  }
}
