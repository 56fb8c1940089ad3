import { fileURLToPath } from "node:url";

import { test as plain } from "@playwright/test";

import { Graph } from "./graph";
import { demoTest, expect, open, readout } from "./harness";

const BAG = fileURLToPath(new URL("../../test/contract/releases/0.1.0/piano", import.meta.url));
const test = demoTest(["replay", BAG, "--paused"]);

test("a paused replay opens on its first moment and says that it is paused, at /live/ too", async ({ page, graph }) => {
  await open(page, graph, "/live/");
  await expect(page.getByRole("status", { name: "Connection" })).toHaveText("Replay · view only");
  await expect(readout(page, "Replay")).toHaveText("Paused");
  await expect.poll(() => page.evaluate(() => window.robolab.robot.position("right_wrist_z"))).toBeCloseTo(0.098);
  await expect(page.getByText(/Playing/)).toHaveCount(0);
});

plain("a seek in a replay of live playing keeps the notes on the timeline", async ({ page }, testInfo) => {
  const bag = testInfo.outputPath("live");
  const during = async (args: string[], act: () => Promise<void>) => {
    const other = new Graph();
    try {
      await other.start([...args, "--mute"], {});
      await open(page, other);
      await act();
      await page.goto("about:blank");
    } finally {
      await other.stop();
    }
  };
  await during(["piano", "--live", "--record", bag], async () => {
    await expect(readout(page, "State")).toHaveText("Listening");
    await page.keyboard.press("d", { delay: 200 });
    await expect(readout(page, "Result")).toContainText("of 1 note");
  });
  await during(["replay", bag, "--paused"], async () => {
    await page.getByRole("slider", { name: "Recording" }).fill("1");
    await expect(async () => {
      await page.getByRole("application").press("ArrowRight");
      await expect(page.getByText(/^E4 at/)).toBeVisible({ timeout: 500 });
    }).toPass();
  });
});
