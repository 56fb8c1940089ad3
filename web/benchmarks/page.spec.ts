/** Prints the page's measured figures: `npm run bench`. ROBOLAB_QUALITY chooses the picture's quality. */
import type { Page } from "@playwright/test";

import { demoTest, expect, open, readout } from "../test/harness";
import { dropFile, midiFile } from "../test/piano-probes";

const test = demoTest(["piano", "--mute", "--loop"]);

function percentiles(values: number[]): string {
  const sorted = [...values].sort((a, b) => a - b);
  const at = (share: number) => sorted[Math.floor(share * (sorted.length - 1))]!.toFixed(1);
  return `median ${at(0.5)} ms, p95 ${at(0.95)} ms, of ${values.length}`;
}

/** For each frame of some seconds: the script's time to move everything and draw the timeline, and the whole frame's. */
function timeFrames(page: Page, durationMs: number) {
  return page.evaluate(async (ms) => {
    const { onFrame, pacing } = window.robolab.stage;
    const [emit, script, whole] = [onFrame.emit.bind(onFrame), [] as number[], [] as number[]];
    onFrame.emit = (simS) => {
      const startMs = performance.now();
      emit(simS);
      script.push(performance.now() - startMs);
      whole.push(pacing.frameMs);
    };
    await new Promise((done) => setTimeout(done, ms));
    onFrame.emit = emit;
    return { script, whole };
  }, durationMs);
}

test("sound against picture, and the timeline against the length of the piece", async ({ page, graph }) => {
  await open(page, graph);
  await page.getByRole("button", { name: "Turn on sound" }).click();
  const offset = readout(page, "Sound after picture");
  await expect(offset).toHaveText(/\d ms$/);
  for (const count of [100, 10_000]) {
    await dropFile(page, `${count}.mid`, midiFile(Array.from({ length: count }, (_, i) => 60 + ((i * i) % 13))));
    await expect(readout(page, "Piece")).toContainText(`${count}`);
    await expect(readout(page, "State")).toHaveText("Playing");
    const { script, whole } = await timeFrames(page, 10_000);
    console.log(`${count} notes: script ${percentiles(script)}; frame ${percentiles(whole)}`);
    console.log(`  sound after picture: ${await offset.textContent()}`);
  }
});
