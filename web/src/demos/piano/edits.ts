import { Download, PinOff } from "lucide";

import type { PianoEdit, PianoPlan } from "../../documents.gen";
import { button, h, setText, type Shell } from "../../shell";
import { FINGERS, type Hand, pitchName } from "./notation";
import type { Recital } from "./recital";

type Tracks = NonNullable<PianoPlan["tracks"]>;
export type Edit = (change: Partial<PianoEdit>) => void;

/** Sends changes to the loaded piece, and says why if the planner refuses one or cannot keep a pin. */
export function editor({ bridge, layout }: Shell, recital: Recital): Edit {
  let [awaited, pinned] = ["", new Set<number>()];
  recital.onTransport.add(({ answer }) => {
    if (answer?.id !== awaited) return;
    awaited = "";
    if (answer.ok) return;
    layout.toast(answer.message, "error");
    // The controls spring back.
    if (recital.plan) recital.onPlan.emit(recital.plan);
  });
  recital.onPlan.add(({ notes, pins = [] }) => {
    for (const pin of pins.filter(({ note }) => pinned.delete(note))) {
      const { hand, finger, reason, pitch } = notes[pin.note]!;
      if (hand !== pin.hand || finger !== (pin.finger ?? finger))
        layout.toast(`${pitchName(pitch)}: ${reason}`, "error");
    }
  });
  return (change) => {
    awaited = `${Date.now()}-${Math.random()}`;
    pinned = new Set(change.pins?.map(({ note }) => note));
    bridge.publishDocument("piano/edit", { version: 1, id: awaited, ...change });
  };
}

/** The hands and fingers that the chosen note can be pinned to. */
export class PinBar {
  readonly element = h("div", { class: "piano-pins needs-control", role: "group", "aria-label": "Pin", hidden: true });

  readonly #recital: Recital;
  readonly #edit: Edit;
  readonly #name = h("span", { class: "muted" });
  readonly #choices: { hand: Hand; finger: number | null; element: HTMLButtonElement }[] = [];
  readonly #unpin = button("Unpin", () => this.#pin(null, null), { icon: PinOff, compact: true, kind: "quiet" });
  #note: number | undefined;

  constructor(recital: Recital, edit: Edit) {
    [this.#recital, this.#edit] = [recital, edit];
    const choice = (hand: Hand, finger: number | null) => {
      const label = `Pin to the ${hand} ${finger ? FINGERS[finger - 1] : "hand"}`;
      const onclick = () => this.#pin(hand, finger);
      const element = h("button", { type: "button", class: hand, "aria-label": label, title: label, onclick });
      element.append(`${finger ?? (hand === "left" ? "Left" : "Right")}`);
      this.#choices.push({ hand, finger, element });
      return element;
    };
    const left = [null, 5, 4, 3, 2, 1].map((finger) => choice("left", finger));
    const right = [1, 2, 3, 4, 5, null].map((finger) => choice("right", finger));
    this.element.append(this.#name, ...left, ...right, this.#unpin);
  }

  show(index: number | undefined): void {
    const { plan, transport } = this.#recital;
    const note = plan?.notes[(this.#note = index) ?? -1];
    this.element.hidden = !note || Boolean(transport?.live);
    if (!plan || !note) return;
    const pin = plan.pins?.find((one) => one.note === index);
    setText(this.#name, `Pin ${pitchName(note.pitch)} to`);
    this.#unpin.disabled = !pin;
    for (const { hand, finger, element } of this.#choices) {
      element.hidden = hand === "left" && plan.keys === 25;
      element.setAttribute("aria-pressed", `${pin?.hand === hand && (pin.finger ?? null) === finger}`);
      element.classList.toggle("planned", note.hand === hand && note.finger === finger);
    }
  }

  /** A digit pins that finger, H the other hand, and Delete takes the pin out. True if the key was one of those. */
  press(key: string): boolean {
    const hand = this.#recital.plan?.notes[this.#note ?? -1]?.hand ?? "right";
    if (this.element.hidden) return false;
    if (/^[1-5]$/.test(key)) this.#pin(hand, Number(key));
    else if (key.toLowerCase() === "h") this.#pin(hand === "left" ? "right" : "left", null);
    else if (key === "Delete" || key === "Backspace") this.#pin(null, null);
    else return false;
    return true;
  }

  #pin(hand: Hand | null, finger: number | null): void {
    if (this.#note !== undefined) this.#edit({ pins: [{ note: this.#note, hand, finger }] });
  }
}

/** The file's tracks, to tick. It opens by itself when the planner advises choosing fewer. */
export function trackChooser(recital: Recital, edit: Edit): HTMLElement {
  const [summary, list] = [h("summary"), h("div", { class: "piano-track-list" })];
  const element = h("details", { class: "piano-tracks", hidden: true }, summary, list);
  let shown: PianoPlan["id"] | undefined;
  const rowsOf = (tracks: Tracks, send: (numbers: number[]) => void) => {
    const boxes = tracks.map(({ chosen }) => h("input", { type: "checkbox", checked: chosen }));
    return tracks.map(({ number, name, notes, lowest, highest, drums }, place) => {
      const box = boxes[place]!;
      // Drums have no pitches, and something must be left to play.
      box.disabled = drums || (box.checked && boxes.filter((one) => one.checked).length === 1);
      box.onchange = () => send(tracks.filter((_, other) => boxes[other]!.checked).map((one) => one.number));
      const compass = drums ? "not played" : `${pitchName(lowest)}–${pitchName(highest)}`;
      const title = h("span", { title: name }, `${number} ${name}`);
      return h("label", {}, box, title, h("span", { class: "muted" }, `${compass} · ${notes}`));
    });
  };
  recital.onPlan.add(({ id, tracks = [], channels = [], warnings }) => {
    const byChannel = channels.length > 0;
    const listed = byChannel ? channels : tracks;
    element.hidden = listed.length < 2;
    element.open ||= id !== shown && warnings.some((warning) => warning.includes("Choose fewer"));
    shown = id;
    const count = listed.filter(({ chosen }) => chosen).length;
    setText(summary, `${byChannel ? "Channels" : "Tracks"}: ${count} of ${listed.length}`);
    list.replaceChildren(...rowsOf(listed, (numbers) => edit(byChannel ? { channels: numbers } : { tracks: numbers })));
  });
  return element;
}

export function saveButtons({ bridge }: Shell, recital: Recital): HTMLElement[] {
  const save = async (service: string, name: string) => {
    const { success, message } = await bridge.call(service);
    if (!success) return;
    const href = URL.createObjectURL(new Blob([message], { type: "application/vnd.recordare.musicxml+xml" }));
    h("a", { href, download: `${name}.musicxml` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  const stem = () => (recital.transport?.name ?? "score").replace(/\.(midi?|kar|rmi|smf|mxl|(music)?xml)$/i, "");
  const piece = button("Save the fingered score", () => save("piano/score", `${stem()} fingered`), { icon: Download });
  const performance = button("Save what you played", () => save("piano/performance", "performance"), {
    icon: Download,
  });
  recital.onTransport.add((state) => {
    piece.hidden = state.live || state.performance === "latest";
    performance.hidden = !state.performance;
  });
  return [piece, performance];
}
