/**
 * The browser's camera, end to end: `ROBOLAB_PHOTO=two-hands.jpg npx playwright test camera.spec`.
 * Chromium's fake camera shows the photo, swaying. The delay is from capture to landmarks, less the time in MediaPipe.
 */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";

import { deviceTest, HARNESS, press, says, stopDrawing } from "../test/devices";
import { expect, open } from "../test/harness";

const photo = process.env.ROBOLAB_PHOTO && resolve(process.env.ROBOLAB_PHOTO);
const folder = mkdtempSync(join(tmpdir(), "robolab-camera-"));
const log = join(folder, "frames.txt");
writeFileSync(
  join(folder, "sitecustomize.py"),
  `import sys
if "hand_tracker" in sys.orig_argv:
    from harness.timed_tracker import log_frames
    log_frames(${JSON.stringify(log)})
`,
);
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

const test = deviceTest(["sandbox", "--camera", "none", "--microphone", "none"], {
  photo,
  environment: { PYTHONPATH: [folder, HARNESS].join(delimiter) },
});

function percentiles(valuesS: number[]): string {
  const sorted = [...valuesS].sort((a, b) => a - b);
  const at = (share: number) => (1000 * sorted[Math.floor(share * (sorted.length - 1))]!).toFixed(1);
  return `p50 ${at(0.5)} ms, p95 ${at(0.95)} ms`;
}

async function measure(what: string, durationS: number): Promise<void> {
  const startS = Date.now() / 1000 + 2;
  await new Promise((done) => setTimeout(done, 1000 * (2 + durationS)));
  const frames = readFileSync(log, "utf8")
    .split("\n")
    .map((line) => line.split(" ").map(Number) as [number, number, number, number])
    .filter(([, publishedS]) => publishedS > startS && publishedS <= startS + durationS);
  const hands = frames.reduce((sum, [, , , count]) => sum + count, 0) / frames.length;
  console.log(`${what}: ${(frames.length / durationS).toFixed(1)} frames a second, ${hands.toFixed(2)} hands in each`);
  console.log(`  MediaPipe: ${percentiles(frames.map(([, , insideS]) => insideS))}`);
  const beyondS = frames.map(([capturedS, publishedS, insideS]) => publishedS - capturedS - insideS);
  console.log(`  capture to landmarks, beyond that: ${percentiles(beyondS)}`);
}

test("frames a second, and capture to landmarks", async ({ page, graph }) => {
  await open(page, graph);
  await press(page, "Use my camera");
  await expect(says(page, "Camera")).toHaveText(/^Tracking/);
  await measure("With the stage drawn", 10);
  // This is nearer to a machine with a graphics card.
  await stopDrawing(page);
  await measure("With the stage still", 10);
});
