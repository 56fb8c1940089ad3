import { Pause, Play } from "lucide";

import type { ReplayStatus } from "../documents.gen";
import type { Bridge } from "./bridge";
import { h, minutes, setText } from "./dom";
import type { Layout } from "./layout";
import { Signal } from "./signal";
import { bound, button, choice, progress, relabel, row, slider, toggle } from "./widgets";

const RATES = [0.25, 0.5, 1, 2, 4];

/** The controls of `robolab replay`, which stand in for the demo's own. A visitor sees only how far it has got. */
export class Replay {
  /** `paused` changed. */
  readonly onChange = new Signal();

  readonly #bridge: Bridge;
  #status: Omit<ReplayStatus, "name" | "rate"> = { position_s: 0, duration_s: 0, paused: true, finished: false };

  constructor(bridge: Bridge, layout: Layout) {
    this.#bridge = bridge;
    const format = (share: number) =>
      `${minutes(share * this.#status.duration_s)} / ${minutes(this.#status.duration_s)}`;
    const play = button("Play", () => this.#playOrPause(), { icon: Play, compact: true, kind: "primary" });
    const position = slider("Recording", { min: 0, max: 1, step: 0.001, value: 0, format }, (share) =>
      bridge.setParameter("replay.position_s", share * this.#status.duration_s),
    );
    const [state, time] = [h("b", { "data-readout": "Replay" }), h("span", { class: "value" })];
    const bar = progress("Recording");
    bar.element.classList.add("grow");

    if (bridge.info?.readOnly) {
      layout.foot("Replay", row(state, bar.element, time));
    } else {
      const rates = RATES.map((rate): [number, string] => [rate, `${rate}×`]);
      const rate = bound(bridge, "replay.rate", choice("Replay speed", rates));
      const options = row(rate, bound(bridge, "replay.loop", toggle("Loop")));
      options.classList.add("spare");
      layout.foot("Replay", row(play, state, position.element, options)).classList.add("needs-connection");
      layout.shortcut(" ", "Play or pause the recording", () => this.#playOrPause());
    }
    bridge.subscribe<ReplayStatus>("replay/status", (status) => {
      const was = this.paused;
      this.#status = status;
      const share = status.position_s / (status.duration_s || 1);
      for (const widget of [position, bar]) widget.set(share);
      setText(time, format(share));
      setText(state, status.finished ? "Ended" : status.paused ? "Paused" : "Playing");
      relabel(play, this.paused ? "Play" : "Pause", { icon: this.paused ? Play : Pause, compact: true });
      if (was !== this.paused) this.onChange.emit();
    });
  }

  /** The recording stands still, whatever its documents say that the robot was doing. */
  get paused(): boolean {
    return this.#status.paused || this.#status.finished;
  }

  play(): void {
    if (this.paused) this.#playOrPause();
  }

  #playOrPause(): void {
    if (this.#status.finished) this.#bridge.setParameter("replay.position_s", 0);
    this.#bridge.setParameter("replay.paused", !this.paused);
  }
}
