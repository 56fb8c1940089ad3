import { Speaker, Volume2, VolumeX } from "lucide";

import { button, readout, relabel, type Shell } from "../../shell";
import { signed } from "./notation";
import { Player } from "./player";
import type { Recital } from "./recital";
import { Sampler } from "./sampler";

const MUTE_NODE = "piano_audio.mute";

/** The page's own sound: off until a click, and off while the `piano_audio` node plays aloud. */
export class Sound {
  readonly button = button("Turn on sound", () => this.toggle());
  readonly offset = readout("Sound after picture");

  readonly #shell: Shell;
  #wanted: boolean | undefined;
  #soundCard = false;
  #mutedNode = false;
  #context: AudioContext | undefined;
  #player: Player | undefined;

  constructor(shell: Shell, recital: Recital) {
    this.#shell = shell;
    recital.onMidi.add((event) => this.#wanted && !this.#soundCard && this.#player?.play(event));
    shell.bridge.subscribe<{ sound_card: boolean }>("piano/sound", ({ sound_card }) => {
      this.#soundCard = sound_card;
      this.#update();
    });
    this.#update();
  }

  /** From a click that starts music: sound comes with it, unless the user has turned it off. */
  welcome(): void {
    if (this.#wanted === undefined && !this.#soundCard) this.toggle();
  }

  toggle(): void {
    const { bridge, layout } = this.#shell;
    if (this.#soundCard && bridge.info?.readOnly) return layout.toast("The robot's own sound card is playing.");
    this.#wanted = this.#soundCard || !this.#wanted;
    if (this.#soundCard || this.#mutedNode) bridge.setParameter(MUTE_NODE, (this.#mutedNode = this.#wanted));
    if (this.#wanted) void this.#start();
    this.#update();
  }

  async #start(): Promise<void> {
    if (this.#context) return this.#context.resume();
    const context = (this.#context = new AudioContext({ latencyHint: "balanced", sampleRate: Sampler.RATE_HZ }));
    try {
      const sampler = await Sampler.load(context, (done) => this.offset.set(`loading ${Math.round(100 * done)}%`));
      this.#player = new Player(this.#shell, context, sampler);
      this.#player.onOffset.add((offsetMs) => this.offset.set(`${signed(offsetMs)} ms`));
    } catch (error) {
      this.#shell.layout.toast(`The piano's sound could not be loaded: ${(error as Error).message}`, "error");
      void context.close();
      this.#context = this.#wanted = undefined;
    }
    this.#update();
  }

  #update(): void {
    const on = this.#wanted === true && !this.#soundCard;
    if (!on) this.#player?.stop();
    const [label, icon, state] = this.#soundCard
      ? ["Play sound here", Speaker, "sound card"]
      : on
        ? ["Turn off sound", Volume2, this.#player ? "no note yet" : "loading"]
        : ["Turn on sound", VolumeX, "sound off"];
    relabel(this.button, label, { icon, compact: on });
    this.button.classList.toggle("piano-invite", !on && !this.#soundCard);
    this.offset.set(state);
  }
}
