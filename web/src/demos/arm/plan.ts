import { h, readout, setText, type Shell } from "../../shell";
import { degrees, type Plan, spoken, type Status, type Usage } from "./documents";

const read = (usage: Usage) => usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;

function keyframeRow({ time_s, label, joints }: Plan["keyframes"][number]): HTMLElement {
  const title = Object.entries(joints).map(([name, rad]) => `${spoken(name)} ${degrees(rad)}`);
  return h(
    "li",
    { title: title.join(", ") },
    h("span", {}, spoken(label)),
    h("span", { class: "value muted" }, `${time_s.toFixed(1)}\u00a0s`),
  );
}

/** The plan in words, what it teaches, what it cost, and its keyframes on a timeline. */
export function addPlanPanels({ bridge, layout }: Shell): void {
  const words = h("p", { class: "muted", "data-readout": "Plan" }, "No plan yet.");
  const [note, criteria] = [
    h("p", { class: "arm-note", "data-readout": "Note", hidden: true }),
    h("p", { class: "muted" }),
  ];
  const [lastTokens, allTokens, cache] = [readout("Tokens, last"), readout("Tokens, all"), readout("From the cache")];
  const tokens = h("div", { hidden: true }, lastTokens.element, allTokens.element, cache.element);
  layout.panel({ title: "Plan", dock: "left" }, words, note, criteria, tokens);

  const playhead = h("span", { class: "arm-playhead" });
  const track = h("div", { class: "arm-track", role: "img", "aria-label": "Keyframe timeline" }, playhead);
  const list = h("ol", { class: "list arm-keyframes", "aria-label": "Keyframes" });
  layout.panel({ title: "Keyframes", dock: "left" }, track, list);

  let plan: Plan | undefined;
  bridge.subscribe<Plan>("arm/plan", (next) => {
    plan = next;
    words.className = "";
    setText(words, next.movement_plan);
    setText(note, next.educational_note);
    note.hidden = !next.educational_note;
    setText(criteria, `Success: ${next.success_criteria}`);
    const ticks = next.keyframes.map(({ time_s }) => {
      const tick = h("span", { class: "arm-tick" });
      tick.style.left = `${(100 * time_s) / next.duration_s}%`;
      return tick;
    });
    track.replaceChildren(playhead, ...ticks);
    list.replaceChildren(...next.keyframes.map(keyframeRow));
  });

  bridge.subscribe<Status>("arm/status", ({ state, progress, last, usage }) => {
    tokens.hidden = usage.requests === 0;
    lastTokens.set(last ? `${read(last.usage)} in, ${last.usage.output_tokens} out` : "–");
    allTokens.set(`${read(usage)} in, ${usage.output_tokens} out`);
    cache.set(`${usage.cache_read_tokens} (${Math.round((100 * usage.cache_read_tokens) / (read(usage) || 1))}%)`);

    const moving = state === "moving";
    if (moving || last?.ok) playhead.style.width = `${100 * (moving ? progress : 1)}%`;
    const next = moving && plan ? plan.keyframes.findIndex(({ time_s }) => time_s >= progress * plan!.duration_s) : -1;
    [...list.children].forEach((item, index) => {
      if (item.classList.toggle("arm-now", index === next) && item instanceof HTMLElement)
        list.scrollTop = item.offsetTop - list.clientHeight / 2;
    });
  });
}
