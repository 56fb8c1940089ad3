import { OctagonX, RotateCcw } from "lucide";

import { button, commandBox, controls, h, progress, row, setText, type Shell } from "../../shell";
import { sendText, type Status } from "./documents";

const EXAMPLES = ["Pick up crate 3", "Put it on crate 1", "Stack the three nearest crates", "Put them back", "Wave"];
const DOING = {
  waiting: "Waiting for the arm to come to rest",
  planning: "Planning",
  rehearsing: "Rehearsing",
  moving: "Moving",
};

function describe({ state, text, queued, last }: Status): [string, string] {
  if (state !== "idle")
    return [`${DOING[state]}: ${text}${queued.length ? ` (${queued.length} more waiting)` : ""}`, ""];
  if (!last) return ["Ready.", "muted"];
  return last.ok ? [`Done: ${last.message}`, "good"] : [`${last.moved ? "Failed" : "Refused"}: ${last.message}`, "bad"];
}

/** The command box, with its progress, stop and reset. */
export function addCommandPanel({ bridge, layout }: Shell): void {
  const send = (text: string) => sendText(bridge, "arm/command", text);
  const stop = () => {
    // The service answers, and the empty trajectory is what a recording keeps.
    bridge.publish("joint_trajectory", "trajectory_msgs/msg/JointTrajectory", {});
    return bridge.call("stop");
  };
  const [bar, line, planner] = [
    progress("Command"),
    h("p", { class: "grow", role: "status", "aria-label": "Command status" }),
    h("span", { class: "arm-tag", "data-readout": "Planner" }),
  ];
  const box = commandBox("Command", "Tell the arm what to do", send);
  box.classList.add("grow");
  const examples = row(...EXAMPLES.map((text) => button(text, () => send(text), { kind: "quiet" })));
  examples.classList.add("arm-examples");
  const panel = layout.panel(
    { title: "Command", dock: "bottom" },
    controls(
      row(
        box,
        button("Stop", stop, { kind: "danger", icon: OctagonX }),
        button("Reset", () => bridge.call("arm/reset"), { icon: RotateCcw, compact: true }),
      ),
      examples,
    ),
    bar.element,
    row(line, planner),
  );
  panel.classList.add("arm-command");

  bridge.subscribe<Status>("arm/status", (status) => {
    const [text, tone] = describe(status);
    setText(line, text);
    line.className = `grow ${tone}`;
    setText(planner, status.planner === "offline" ? "Offline planner" : status.planner);
    planner.title = status.planner === "offline" ? "A fixed grammar. Set ANTHROPIC_API_KEY to plan with Claude." : "";
    bar.set(status.state === "idle" ? 0 : status.state === "moving" ? status.progress : undefined);
  });
  bridge.subscribe<{ state: string; message: string; heard: string }>("voice/status", ({ state, message }) => {
    box.querySelector("input")!.placeholder = state === "listening" ? "Say or type what the arm should do" : message;
  });

  // Not a shortcut of the layout's, which stand back while a field has the focus.
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && bridge.info?.readOnly === false && bridge.info.mode === "live") void stop();
  });
  layout.describeKeys("Esc", "Stop the arm");
}
