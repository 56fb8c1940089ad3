import { Pause, Play } from "lucide";

import type { Bridge } from "./bridge";
import { minutes } from "./dom";
import type { Layout } from "./layout";
import { bound, button, choice, relabel, row, slider, toggle } from "./widgets";

interface ReplayStatus {
  position_s: number;
  duration_s: number;
  paused: boolean;
}

/** The controls of `robolab replay`, which stand in for the demo's own. */
export function addReplayPanel(bridge: Bridge, layout: Layout): void {
  let status: ReplayStatus = { position_s: 0, duration_s: 0, paused: false };
  const playOrPause = () => bridge.setParameter("replay.paused", !status.paused);
  const play = button("Pause", playOrPause, { icon: Pause, compact: true, kind: "primary" });
  const format = (fraction: number) => `${minutes(fraction * status.duration_s)} / ${minutes(status.duration_s)}`;
  const position = slider("Recording", { min: 0, max: 1, step: 0.001, value: 0, format }, (fraction) =>
    bridge.setParameter("replay.position_s", fraction * status.duration_s),
  );
  const rates = [0.25, 0.5, 1, 2, 4].map((rate): [number, string] => [rate, `${rate}×`]);
  const rate = bound(bridge, "replay.rate", choice("Replay speed", rates));
  const loop = bound(bridge, "replay.loop", toggle("Loop"));
  const body = layout.panel({ title: "Replay", dock: "bottom" }, row(play, position.element, rate, loop));
  body.inert = bridge.info?.readOnly ?? true;
  if (!body.inert) layout.shortcut(" ", "Play or pause the recording", playOrPause);
  bridge.subscribe<ReplayStatus>("replay/status", (next) => {
    status = next;
    position.set(status.position_s / (status.duration_s || 1));
    relabel(play, status.paused ? "Play" : "Pause", { icon: status.paused ? Play : Pause, compact: true });
  });
}
