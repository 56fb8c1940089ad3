import { Mic } from "lucide";

import { h, type Shell } from "../shell";
import { Device, type Tell } from "./device";
import workletPath from "./microphone.worklet.js";

const QUIETEST_DB = -60;

async function feedSound(stream: MediaStream, tell: Tell, signal: AbortSignal, level: HTMLMeterElement) {
  // At the device's own rate: Firefox cannot resample a microphone, and the node can.
  const context = new AudioContext();
  signal.addEventListener("abort", () => ((level.value = 0), void context.close()));
  await context.audioWorklet.addModule(new URL(workletPath, import.meta.url));
  const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" } as const;
  const blocks = new AudioWorkletNode(context, "blocks", mono);
  const { port1, port2 } = new MessageChannel();
  blocks.port.postMessage(port1, [port1]);
  tell({ kind: "sound", port: port2, rateHz: context.sampleRate }, port2);
  blocks.port.onmessage = ({ data: power }: MessageEvent<number>) => {
    level.value = Math.max(0, 1 - (10 * Math.log10(power)) / QUIETEST_DB, 0.7 * level.value);
  };
  context.createMediaStreamSource(stream).connect(blocks);
  await context.resume();
}

/** "Use my microphone", with its level and what the `voice` node is doing. */
export function microphone(shell: Shell): HTMLElement {
  const level = h("meter", { "aria-label": "Sound level", hidden: true });
  const device = new Device(
    shell,
    {
      name: "microphone",
      icon: Mic,
      media: "audio",
      wanted: { channelCount: 1 },
      node: "voice",
      statusTopic: "voice/status",
      messageType: "std_msgs/msg/UInt8MultiArray",
      privacy: {
        kept: "Visitors and recordings get your commands, not your voice or anything else that you say.",
        shared: "Visitors and recordings get all the sound that your microphone picks up.",
        choice: "Share my sound",
      },
      pump: (stream, tell, signal) => feedSound(stream, tell, signal, level),
    },
    level,
  );
  device.onStream.add((stream) => (level.hidden = !stream));
  return h("div", { class: "stack" }, device.controls, device.message);
}
