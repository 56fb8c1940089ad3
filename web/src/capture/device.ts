import "./capture.css";

import { type IconNode, Square } from "lucide";

import type { BridgeStatus, DeviceRelease } from "../documents.gen";
import { button, capital, controls, h, relabel, setText, type Shell, Signal, toggle } from "../shell";
import type { Order } from "./uplink";

/** How the nodes tell this page from another. */
const PAGE = `page_${crypto.getRandomValues(new Uint32Array(1))[0]!.toString(16)}`;

/** Hands the worker an order, and with it anything that has to move there. */
export type Tell = (order: Order, ...moved: Transferable[]) => void;

export interface DeviceKind {
  name: "camera" | "microphone";
  icon: IconNode;
  media: "video" | "audio";
  wanted: MediaTrackConstraints;
  node: string;
  statusTopic: string;
  messageType: string;
  /** Where it goes, if its user does not share it and if they do. */
  privacy: { kept: string; shared: string; choice: string };
  /** The parameter that shares the node's own device. */
  shareOwn?: string;
  /** Feed the stream to the worker, until `signal` aborts. */
  pump(stream: MediaStream, tell: Tell, signal: AbortSignal): Promise<void>;
}

interface NodeStatus {
  state: string;
  message: string;
  holder?: string;
  frames_per_s?: number;
  shared?: boolean;
  own_device?: boolean;
}

const RESUMED_NOTE_MS = 8000;

function whyNot(error: unknown, name: string): string {
  const again = `press “Use my ${name}” again`;
  switch (error instanceof Error ? error.name : "") {
    case "NotAllowedError":
    case "SecurityError":
      return `Permission for the ${name} was refused. Allow it with the icon beside the address bar, and ${again}.`;
    case "NotFoundError":
    case "OverconstrainedError":
      return `The browser finds no such ${name}. Plug one in, and ${again}.`;
    case "NotReadableError":
    case "AbortError":
      return `The ${name} is busy. Close the other program that is using it, and ${again}.`;
    default:
      return `The ${name} did not start (${String(error)}). Reload the page, and ${again}.`;
  }
}

function insecureOrigin(name: string): string {
  const port = location.port || "80";
  return (
    `Browsers give the ${name} only to a secure page: localhost or HTTPS. Open http://localhost:${port} instead; ` +
    `from another computer, run “ssh -L ${port}:localhost:${port} ${location.hostname}” first.`
  );
}

/** One of the browser's devices, lent to a node: its button, its choice of device, and what to tell the user. */
export class Device {
  /** With the stream while it is captured, and undefined after. */
  readonly onStream = new Signal<MediaStream | undefined>();
  readonly controls: HTMLElement;
  readonly message: HTMLElement;

  readonly #button = button("", () => (this.#wanted ? this.#stop("stopped") : this.#start()));
  /** In the bar, so that no tab can hide that the device is on. */
  readonly #sign = button("", () => this.#turnOff(), { kind: "chip" });
  readonly #devices: HTMLSelectElement;
  readonly #share;
  readonly #privacy = h("p", { class: "muted small" });
  #status: NodeStatus | undefined;
  #nodeDown = false;
  #shared = false;
  #note = "";
  /** Stands for the last click on "Use", until a stop. The browser's answer to an earlier one is let go. */
  #wanted: symbol | undefined;
  #stream: MediaStream | undefined;
  #pumping: AbortController | undefined;
  #uplink: Worker | undefined;

  constructor(
    readonly shell: Shell,
    readonly kind: DeviceKind,
    meter?: HTMLElement,
  ) {
    const { bridge } = shell;
    this.#devices = h("select", { "aria-label": `Which ${kind.name}`, onchange: () => this.#start() });
    this.#share = toggle(kind.privacy.choice, false, (on) => this.#setShared(on));
    this.message = h("p", { role: "status", "aria-label": capital(kind.name) });
    this.controls = controls(
      h("div", { class: "capture row" }, this.#button, meter, this.#devices, this.#share.element, this.#privacy),
    );

    bridge.subscribe<NodeStatus>(kind.statusTopic, (status) => this.#onStatus(status));
    bridge.subscribe<BridgeStatus>("/bridge/status", ({ down, starting }) => {
      this.#nodeDown = [...down, ...starting].includes(kind.node);
      this.#show();
    });
    bridge.onDisconnect.add(() => {
      this.#status = undefined;
      this.#stop("closed", `The connection was lost, so your ${kind.name} is off. Start it again once connected.`);
    });
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#pause() : this.#resume()));
    addEventListener("pagehide", () => this.#stop("closed"));
    navigator.mediaDevices?.addEventListener("devicechange", () => this.#stream && void this.#listDevices());
    this.#show();
  }

  /** Whether the node has one of its own computer's open, as it does unless told not to. */
  get #ownIsOn(): boolean {
    return this.#reachable && this.shell.canControl && Boolean(this.#status?.own_device);
  }

  #turnOff(): void {
    if (this.#ownIsOn) this.shell.bridge.publish(`${this.kind.name}/turn_off`, "std_msgs/msg/Empty", {});
    this.#stop("stopped");
  }

  get #reachable(): boolean {
    return this.#status !== undefined && !this.#nodeDown;
  }

  get #heldElsewhere(): boolean {
    return this.#reachable && !["", PAGE].includes(this.#status?.holder ?? "");
  }

  /** Whether the switch now stands for the node's own device, and not for the browser's. */
  get #switchesOwn(): boolean {
    const status = this.#status;
    return (
      !this.#stream && !!this.kind.shareOwn && (!!status?.shared || (status?.state === "tracking" && !status.holder))
    );
  }

  async #start(): Promise<void> {
    const { name, media, wanted } = this.kind;
    if (!navigator.mediaDevices) return this.#say(insecureOrigin(name));
    const click = (this.#wanted = Symbol());
    const chosen = this.#stream ? { deviceId: { exact: this.#devices.value } } : {};
    this.#letGo();
    this.#say("");
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ [media]: { ...wanted, ...chosen } });
      if (this.#wanted !== click) return stream.getTracks().forEach((track) => track.stop());
      this.#stream = stream;
      stream.getTracks()[0]?.addEventListener("ended", () => {
        this.#stop("unplugged", `Your ${name} was unplugged, or taken away. Plug it in, and press “Use my ${name}”.`);
      });
      this.onStream.emit(stream);
      if (document.hidden) this.#pause();
      else this.#pump(stream);
      await this.#listDevices();
    } catch (error) {
      if (this.#wanted === click) this.#stop("stopped", whyNot(error, name));
    }
  }

  #pump(stream: MediaStream): void {
    const { name, messageType } = this.kind;
    const { signal } = (this.#pumping = new AbortController());
    const fail = (error: unknown) => signal.aborted || this.#stop("stopped", whyNot(error, name));
    const uplink = (this.#uplink = new Worker(new URL("uplink.js", import.meta.url), { type: "module" }));
    const tell: Tell = (order, ...moved) => uplink.postMessage(order, moved);
    uplink.onerror = (event) => fail(event.message ?? "its script did not load");
    signal.addEventListener("abort", () => uplink.terminate());
    tell({ kind: "open", address: this.shell.bridge.address(), page: PAGE, device: name, messageType });
    tell({ kind: "share", on: this.#shared });
    stream.getTracks().forEach((track) => (track.enabled = true));
    this.kind.pump(stream, tell, signal).catch(fail);
  }

  #setShared(on: boolean): void {
    if (this.#switchesOwn) return this.shell.bridge.setParameter(this.kind.shareOwn!, on);
    this.#shared = on;
    this.#uplink?.postMessage({ kind: "share", on } satisfies Order);
    this.#show();
  }

  /** Nothing is captured behind the user's back, and another tab can take over. */
  #pause(): void {
    if (!this.#stream) return;
    this.#pumping?.abort();
    this.#stream.getTracks().forEach((track) => (track.enabled = false));
    this.#release("hidden");
    this.#say(`Your ${this.kind.name} is paused while this tab is hidden. Keep the tab in front to use it.`);
  }

  #resume(): void {
    if (!this.#stream || this.#pumping?.signal.aborted === false) return;
    this.#pump(this.#stream);
    const note = this.#note;
    setTimeout(() => this.#note === note && !document.hidden && this.#say(""), RESUMED_NOTE_MS);
  }

  #stop(reason: DeviceRelease["reason"], note = ""): void {
    if (this.#wanted) {
      this.#wanted = undefined;
      this.#note = note;
      this.#letGo();
      this.#release(reason);
    }
    this.#show();
  }

  #letGo(): void {
    this.#pumping?.abort();
    this.#stream?.getTracks().forEach((track) => track.stop());
    this.#stream = undefined;
    this.onStream.emit(undefined);
  }

  #release(reason: DeviceRelease["reason"]): void {
    const release = { version: 1, page: PAGE, reason };
    if (this.#reachable) this.shell.bridge.publishDocument(`browser/${this.kind.name}/release`, release);
  }

  #onStatus(status: NodeStatus): void {
    this.#status = status;
    if (this.#heldElsewhere) this.#stop("stopped");
    else if (status.holder === PAGE && status.state === "unavailable") this.#stop("stopped", capital(status.message));
    this.#show();
  }

  /** A browser names its devices only once the user has allowed one. */
  async #listDevices(): Promise<void> {
    const { media, name } = this.kind;
    const all = await navigator.mediaDevices.enumerateDevices();
    const inUse = this.#stream?.getTracks()[0]?.getSettings().deviceId;
    const options = all
      .filter((device) => device.kind === `${media}input`)
      .map(({ deviceId, label }, i) => new Option(label || `${name} ${i + 1}`, deviceId, false, deviceId === inUse));
    this.#devices.replaceChildren(...options);
    this.#show();
  }

  #say(note: string): void {
    this.#note = note;
    this.#show();
  }

  #show(): void {
    const { name, icon, privacy } = this.kind;
    const on = this.#wanted !== undefined;
    relabel(this.#button, `${on ? "Stop" : "Use"} my ${name}`, { icon: on ? Square : icon });
    this.#button.classList.toggle("live", on);
    relabel(this.#sign, `${capital(name)} on · Stop`, { icon });
    if (!on && !this.#ownIsOn) this.#sign.remove();
    else if (!this.#sign.isConnected) this.shell.layout.devices.append(this.#sign);
    this.#button.disabled = !on && (this.#heldElsewhere || !this.#reachable);
    const shared = this.#switchesOwn ? !!this.#status?.shared : this.#shared;
    this.#devices.hidden = !this.#stream;
    this.#share.set(shared);
    this.#share.element.hidden = !(this.#stream || this.#switchesOwn || shared);
    setText(this.#privacy, shared ? privacy.shared : privacy.kept);
    const [text, tone] = this.#words();
    setText(this.message, text);
    this.message.className = tone;
  }

  #words(): [string, "muted" | "good" | "bad"] {
    const [{ name, node }, status] = [this.kind, this.#status];
    if (status?.state === "playing") return [capital(status.message), "muted"];
    if (this.#heldElsewhere && this.shell.canControl) {
      return [`Another page is using its ${name}. Stop it there to use yours here.`, "muted"];
    }
    if (this.#note) return [this.#note, "bad"];
    if (this.#wanted && !this.#stream) return [`Allow the ${name} in the browser's prompt.`, "muted"];
    if (!status || this.#nodeDown) return [`Waiting for the ${node} node.`, "muted"];
    if (this.#stream && status.holder !== PAGE) return ["Starting…", "muted"];
    if (status.state === "loading") return [`${capital(status.message)}… It starts by itself when ready.`, "muted"];
    const rate = status.frames_per_s ? `, ${Math.round(status.frames_per_s)} frames a second` : "";
    const working = status.state === "tracking" || status.state === "listening";
    // A visitor has no button to press.
    const message = this.shell.canControl ? status.message : status.message.replace(/[:;][^:;]*"Use my .*/, "");
    return [capital(message) + rate, working ? "good" : "muted"];
  }
}
