import "./arm.css";

import { microphone } from "../../capture/microphone";
import type { ArmResult, ArmStatus } from "../../documents.gen";
import { button, commandBox, h, progress, row, setText, type Shell, singleClicks } from "../../shell";
import { sendCommand, spoken } from "./documents";
import { CommandHistory } from "./history";
import { addPlanPanel } from "./plan";

const PLANNER = "brain_planner.planner";

/** Who plans, and a way to the offline planner when Claude cannot be asked, and back. */
function plannerSwitch({ bridge }: Shell) {
  const tag = h("span", { class: "muted small", "data-readout": "Planner" });
  const [toOffline, toClaude] = [
    button("Use the offline planner", () => bridge.setParameter(PLANNER, "offline"), { kind: "chip" }),
    button("Use Claude", () => bridge.setParameter(PLANNER, "claude"), { kind: "chip" }),
  ];
  for (const each of [toOffline, toClaude]) {
    each.classList.add("needs-control");
    each.hidden = true;
  }
  let hasKey = false;
  bridge.subscribe<ArmStatus>("arm/status", ({ planner, planner_fault }) => {
    const offline = planner === "offline";
    hasKey ||= !offline;
    setText(tag, offline ? "Offline planner" : planner);
    tag.title = offline ? "A fixed grammar. Set ANTHROPIC_API_KEY to plan with Claude." : "";
    toOffline.hidden = !planner_fault;
    toClaude.hidden = !(offline && hasKey);
  });
  return { toOffline, toClaude, tag };
}

/**
 * The Command tab, with examples, the plan, the history and the microphone.
 * Returns the foot's parts: the box, and the last result with the answers to any question.
 */
export function addCommands(shell: Shell, examples: string[], ...extras: HTMLElement[]) {
  const { bridge, layout } = shell;
  let typed: { id: string; text: string } | undefined;
  const box = commandBox("Command", "Tell the arm what to do", (text) => {
    typed = { id: sendCommand(bridge, { text }, () => box.offer(text)), text };
  });
  bridge.subscribe<ArmResult>("arm/result", ({ id, state, choices }) => {
    if (typed && id === typed.id && state === "refused" && !choices) box.offer(typed.text);
  });
  const chip = (text: string) => button(text, () => sendCommand(bridge, { text }), { kind: "chip" });
  const chips = (label: string, ...children: HTMLElement[]) =>
    h("div", { class: "row arm-chips needs-control", role: "group", "aria-label": label }, ...children);
  const { toOffline, toClaude, tag } = plannerSwitch(shell);
  const history = new CommandHistory(shell);
  layout.panel(
    { title: "Command" },
    singleClicks(chips("Examples", ...examples.map(chip))),
    ...extras,
    row(tag, toClaude),
  );
  addPlanPanel(shell);
  layout.panel({ title: "History", tab: "Command" }, history.element);
  layout.panel({ title: "Voice", tab: "Command", control: true }, microphone(shell));

  const answers = chips("Which do you mean?");
  const bar = progress("Command");
  bar.element.hidden = true;
  const line = h("p", { class: "result muted idle", role: "status", "aria-label": "Command status" }, "Ready.");
  history.onChange.add(() => {
    const [text, tone] = history.headline;
    setText(line, text);
    line.className = `result ${tone}`;
  });
  let offered = "";
  bridge.subscribe<ArmStatus>("arm/status", ({ state, progress, last }) => {
    bar.element.hidden = state === "idle";
    bar.set(state === "moving" || progress ? progress : undefined);
    const choices = (state === "idle" && last?.choices) || [];
    if (offered !== (offered = choices.join())) answers.replaceChildren(...choices.map(spoken).map(chip));
  });
  return {
    box,
    result: singleClicks(h("div", { class: "stack arm-result" }, row(line, toOffline), answers, bar.element)),
  };
}
