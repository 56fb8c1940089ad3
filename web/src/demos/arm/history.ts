import type { ArmResult, ArmStatus } from "../../documents.gen";
import { capital, h, type Shell, Signal } from "../../shell";

const KEPT = 12;
const DOING = {
  idle: "Finishing",
  waiting: "Waiting for the arm to come to rest",
  planning: "Planning",
  rehearsing: "Rehearsing",
  moving: "Moving",
};

/** Words, and the class that colours them. */
type Phrase = [string, string];

function outcome({ state, ok, moved, message, choices }: ArmResult): Phrase {
  // What was ended on purpose did not fail. Recordings from before `state` have only the message.
  if (message === "stopped") return ["Stopped.", "muted"];
  if (state === "cancelled") return [capital(message), "muted"];
  if (choices) return [capital(message), ""];
  // An answer, or a command that needed no motion.
  if (ok && !moved) return [message, "good"];
  if (ok) return [`Done: ${message}`, "good"];
  return [`${moved || state === "failed" ? "Failed" : "Refused"}: ${message}`, "bad"];
}

/** The latest commands, newest first, each with its result or how far it has got. */
export class CommandHistory {
  readonly element = h("ol", { class: "list arm-history small", "aria-label": "Command history" });
  readonly onChange = new Signal();

  readonly #shell: Shell;
  #status: ArmStatus | undefined;
  /** Results that a restarted brain no longer lists, or that were given on its behalf. */
  #inherited: ArmResult[] = [];
  #shown = "";

  constructor(shell: Shell) {
    this.#shell = shell;
    shell.bridge.subscribe<ArmStatus>("arm/status", (status) => {
      if (status.world && status.world !== this.#status?.world) this.#inherited = [];
      else if (status.session !== this.#status?.session) this.#inherited = this.#results();
      // A brain that has just started does not know the world's session yet.
      this.#status = { ...status, world: status.world || this.#status?.world };
      this.#show();
    });
    shell.bridge.subscribe<ArmResult>("arm/result", (result) => {
      if (result.id && result.state === "failed") this.#inherited.push(result);
      this.#show();
      // The status line has moved on to the next command, and this list may be out of sight.
      const [words, tone] = outcome(result);
      if (tone === "bad" && this.#status?.pending?.length && !this.element.offsetParent)
        shell.layout.toast(`“${result.text}”. ${words}`, "error");
    });
    shell.replay?.onChange.add(() => this.#show());
  }

  /** What the arm is doing or, if nothing, how the last command ended. */
  get headline(): Phrase {
    const { state = "idle", text, queued = [] } = this.#status ?? {};
    if (state !== "idle")
      return [`${this.#doing()}: ${text}${queued.length ? ` (${queued.length} more waiting)` : ""}`, ""];
    const last = this.#results().at(-1);
    return last ? outcome(last) : ["Ready.", "muted idle"];
  }

  #doing(): string {
    return this.#shell.replay?.paused ? "Paused" : DOING[this.#status?.state ?? "idle"];
  }

  #results(): ArmResult[] {
    const listed = this.#status?.history ?? (this.#status?.last ? [this.#status.last] : []);
    const others = listed.length < KEPT ? this.#inherited.filter(({ id }) => !listed.some((it) => it.id === id)) : [];
    return [...others, ...listed].slice(-KEPT);
  }

  #show(): void {
    const { pending = [], queued = [] } = this.#status ?? {};
    const rows = [
      ...this.#results().map((result) => [result.text, ...outcome(result)]),
      ...pending.map(({ text }, index) =>
        index < pending.length - queued.length ? [text, `${this.#doing()}…`, ""] : [text, "Waiting its turn", "muted"],
      ),
    ].reverse();
    // A status comes ten times a second, and new rows would undo a selection of their text.
    if (this.#shown !== (this.#shown = JSON.stringify(rows)))
      this.element.replaceChildren(
        ...rows.map(([text, words, tone]) => h("li", {}, h("b", {}, text), h("p", { class: tone }, words))),
      );
    this.onChange.emit();
  }
}
