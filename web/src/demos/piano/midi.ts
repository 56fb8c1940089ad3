import { type Joy, seconds } from "../../shell";

export type MidiEvent = { clockS: number } & (
  | { kind: "on"; pitch: number; velocity: number }
  | { kind: "off"; pitch: number }
  | { kind: "pedal"; down: boolean }
  | { kind: "silence" }
);

const [NOTE_OFF, NOTE_ON, CONTROL] = [0x80, 0x90, 0xb0];
const [SUSTAIN, ALL_NOTES_OFF] = [64, 123];

/** One message of `piano/midi`. Anything that a piano would ignore is undefined. */
export function readMidi({ header, buttons }: Joy): MidiEvent | undefined {
  const [status = 0, first = 0, second = 0] = buttons;
  if (buttons.length !== 3 || (first | second) >> 7) return undefined;
  const [clockS, kind] = [seconds(header.stamp), status & ~0x0f];
  if (kind === NOTE_ON && second > 0) return { clockS, kind: "on", pitch: first, velocity: second };
  if (kind === NOTE_ON || kind === NOTE_OFF) return { clockS, kind: "off", pitch: first };
  if (kind === CONTROL && first === SUSTAIN) return { clockS, kind: "pedal", down: second >= 64 };
  return kind === CONTROL && first === ALL_NOTES_OFF ? { clockS, kind: "silence" } : undefined;
}
