/** The arm's JSON documents, as far as the page reads them. */

import type { Bridge } from "../../shell";

export interface Usage {
  requests: number;
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
}

export interface Status {
  state: "idle" | "waiting" | "planning" | "rehearsing" | "moving";
  text: string;
  progress: number;
  queued: string[];
  planner: string;
  last: { text: string; ok: boolean; message: string; moved: boolean; usage: Usage } | null;
  usage: Usage;
}

export interface Plan {
  text: string;
  planner: string;
  movement_plan: string;
  educational_note: string;
  success_criteria: string;
  duration_s: number;
  keyframes: { time_s: number; label: string; joints: Record<string, number> }[];
}

export interface Nearest {
  gripper_m: number[];
  held: string;
  crates: { name: string; distance_m: number; position_m: number[] }[];
}

export interface Memory {
  notice: string;
  movements: { id: string; command: string; planner: string }[];
}

export function sendText(bridge: Bridge, topic: string, data: string): void {
  if (!bridge.publish(topic, "std_msgs/msg/String", { data })) bridge.onRefusal.emit("Not connected to the robot.");
}

/** Adding zero keeps "-0" out of the text. */
const fixed = (value: number, digits: number) => (Number(value.toFixed(digits)) + 0).toFixed(digits);

export const coordinates = (point: number[]) => point.map((value) => fixed(value, 2)).join(", ");
export const degrees = (rad: number) => `${fixed((rad * 180) / Math.PI, 1)}°`;
export const spoken = (name: string) => name.replaceAll("_", " ");
