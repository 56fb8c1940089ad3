import type { ArmPlan, ArmStatus, PlanKeyframe, TokenUsage } from "../../documents.gen";
import { h, readout, setText, type Shell } from "../../shell";
import { degrees, spoken } from "./documents";

const read = ({ input_tokens = 0, cache_read_tokens = 0, cache_write_tokens = 0 }: TokenUsage) =>
  input_tokens + cache_read_tokens + cache_write_tokens;

function keyframeRow({ time_s, label, joints }: PlanKeyframe): HTMLElement {
  const title = Object.entries<number>({ ...joints }).map(([name, rad]) => `${spoken(name)} ${degrees(rad)}`);
  return h(
    "li",
    { title: title.join(", ") },
    h("span", {}, spoken(label)),
    h("span", { class: "value muted" }, `${time_s.toFixed(1)}\u00a0s`),
  );
}

/** The plan in words, what it teaches, what it cost, and its keyframes on a timeline. */
export function addPlanPanel({ bridge, layout }: Shell): void {
  const words = h("p", { "data-readout": "Plan" });
  const [note, criteria] = [
    h("p", { class: "arm-note small", "data-readout": "Note", hidden: true }),
    h("p", { class: "muted small", "data-readout": "Criteria", hidden: true }),
  ];
  const [lastTokens, allTokens, cache] = [readout("Tokens, last"), readout("Tokens, all"), readout("From the cache")];
  const tokens = h("div", { hidden: true }, lastTokens.element, allTokens.element, cache.element);

  const playhead = h("span", { class: "arm-playhead" });
  const track = h(
    "div",
    { class: "arm-track", role: "img", "aria-label": "Keyframe timeline", hidden: true },
    playhead,
  );
  const list = h("ol", { class: "list arm-keyframes", "aria-label": "Keyframes", hidden: true });
  const body = layout.panel({ title: "Plan", tab: "Command" }, words, track, list, criteria, note, tokens);

  layout.showPanel(body, false);
  let plan: ArmPlan | undefined;
  bridge.subscribe<ArmPlan>("arm/plan", (next) => {
    plan = next;
    // A reset leaves a plan with nothing in it.
    layout.showPanel(body, Boolean(next.text));
    setText(words, next.movement_plan);
    track.hidden = list.hidden = !next.keyframes.length;
    criteria.hidden = !next.success_criteria;
    setText(note, next.educational_note);
    note.hidden = !next.educational_note;
    setText(criteria, `To count as done: ${next.success_criteria}`);
    const ticks = next.keyframes.map(({ time_s }) => {
      const tick = h("span", { class: "arm-tick" });
      tick.style.left = `${(100 * time_s) / next.duration_s}%`;
      return tick;
    });
    track.replaceChildren(playhead, ...ticks);
    list.replaceChildren(...next.keyframes.map(keyframeRow));
  });

  bridge.subscribe<ArmStatus>("arm/status", ({ state, progress, last, usage }) => {
    tokens.hidden = usage.requests === 0;
    lastTokens.set(last ? `${read(last.usage)} in, ${last.usage.output_tokens} out` : "–");
    allTokens.set(`${read(usage)} in, ${usage.output_tokens} out`);
    const cached = usage.cache_read_tokens ?? 0;
    cache.set(`${cached} (${Math.round((100 * cached) / (read(usage) || 1))}%)`);

    // Between two motions of one task, the brain is rehearsing again.
    const moving = state === "moving" || (state === "rehearsing" && progress > 0);
    if (moving || (last?.ok && last.moved)) playhead.style.width = `${100 * (moving ? progress : 1)}%`;
    const next = moving && plan ? plan.keyframes.findIndex(({ time_s }) => time_s >= progress * plan!.duration_s) : -1;
    [...list.children].forEach((item, index) => {
      if (item.classList.toggle("arm-now", index === next) && item instanceof HTMLElement)
        list.scrollTop = item.offsetTop - list.clientHeight / 2;
    });
  });
}
