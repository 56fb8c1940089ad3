/** Sending words to the arm, and showing its names and numbers. */

import type { ArmCommand, ArmStatus } from "../../documents.gen";
import { type Bridge, fixed } from "../../shell";

const RECEIPT_MS = 6000;

export function sendText(bridge: Bridge, topic: string, data: string): boolean {
  const sent = bridge.publish(topic, "std_msgs/msg/String", { data });
  if (!sent) bridge.onRefusal.emit("Not connected to the robot.");
  return sent;
}

/** Returns the id that the command's result will have. `onLost` is called if the brain does not get the command. */
export function sendCommand(bridge: Bridge, command: ArmCommand, onLost?: () => void): string {
  const id = `page-${Math.random().toString(36).slice(2, 12)}`;
  if (!sendText(bridge, "arm/command", JSON.stringify({ ...command, id }))) {
    onLost?.();
    return id;
  }
  // A topic has no receipts, and a command that is sent while the brain restarts reaches nobody.
  let received = false;
  const unsubscribe = bridge.subscribe<ArmStatus>("arm/status", ({ pending = [], history = [] }) => {
    received ||= [...pending, ...history].some((each) => each.id === id);
  });
  setTimeout(() => {
    unsubscribe();
    if (received) return;
    bridge.onRefusal.emit(`brain_planner has not received “${command.text}”. Send it again once that node is up.`);
    onLost?.();
  }, RECEIPT_MS);
  return id;
}

export const coordinates = (point: number[]) => point.map((value) => fixed(value, 2)).join(", ");
export const degrees = (rad: number) => `${fixed((rad * 180) / Math.PI, 1)}°`;
export const spoken = (name: string) => name.replaceAll("_", " ");
