import { Check, Circle, RotateCcw, Trash2 } from "lucide";

import type { EpisodeStatus } from "../../documents.gen";
import { button, controls, h, row, setText, type Shell, singleClicks } from "../../shell";

const ACTIONS = [
  { label: "Start", key: "n", does: "start an episode, in a new layout", icon: Circle, kind: "primary" },
  { label: "Keep", key: "m", does: "keep the episode", icon: Check, kind: "primary" },
  { label: "Redo", key: "b", does: "redo it, from the same layout", icon: RotateCcw, compact: true },
  { label: "Drop", key: "x", does: "drop it", icon: Trash2, compact: true },
] as const;
const ABOUT =
  "An episode is one try at a task, for a policy to learn from. Start sets the task out, you drive the arm, and " +
  "Keep saves the try.";

/** The Record tab. Returns the foot's parts: the buttons, and a line for the task under way. */
export function addEpisodes({ bridge, layout }: Shell, call: (service: string) => unknown) {
  const choose = () => {
    bridge.publish("episode/task", "std_msgs/msg/String", { data: tasks.value });
    // The keys go back to the arms.
    tasks.blur();
  };
  const tasks = h("select", { "aria-label": "Task", onchange: choose });
  const [line, count] = [h("p", { role: "status", "aria-label": "Episode", hidden: true }), h("p")];
  const buttons = ACTIONS.map(({ label, key, does, ...look }) => {
    const element = button(label, () => call(`episode/${label.toLowerCase()}`), look);
    layout.shortcut(key, `In Record, ${does}`, () => element.offsetParent && element.click());
    return Object.assign(element, { hidden: label !== "Start" });
  });
  const chooser = controls(h("label", { class: "row" }, "Task", tasks));
  layout.panel({ title: "Record" }, h("p", { class: "muted" }, ABOUT), chooser, count);

  let running = false;
  bridge.subscribe<EpisodeStatus>("episode/status", (status) => {
    if (running !== (running = status.running) && running) layout.tabs.choose("Record");
    tasks.replaceChildren(...status.tasks.map((name) => h("option", { selected: name === status.task }, name)));
    tasks.disabled = running;
    buttons.forEach((each, index) => (each.hidden = running === (index === 0)));
    setText(line, `${status.instruction} ${status.success ? "Done, as measured." : "Not done yet."}`);
    Object.assign(line, { hidden: !running, className: status.success ? "good" : "" });
    const kept = `${status.kept} kept, ${status.kept_successes} successful.`;
    setText(count, status.recorded ? kept : `${kept} Nothing is saved without --record.`);
  });
  return { line, buttons: singleClicks(row(...buttons)) };
}
