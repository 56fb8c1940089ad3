import type { Page } from "@playwright/test";

import { demoTest, expect, open, readout } from "./harness";

const test = demoTest(["arm"]);
const MOTION = { timeout: 120_000 };

const status = (page: Page) => page.getByRole("status", { name: "Command status" });
const angle = async (page: Page, joint: string) => parseFloat(await readout(page, joint).innerText());

async function say(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Command" }).fill(text);
  await page.keyboard.press("Enter");
}

/** The base's measured angle, once it has not changed for half a second of simulated time. */
function baseAtRest(page: Page): Promise<number> {
  return page.evaluate(
    () =>
      new Promise<number>((resolve) => {
        let since = { timeS: 0, rad: NaN };
        type State = { header: { stamp: { sec: number; nanosec: number } }; position: number[] };
        const stop = window.robolab.bridge.subscribe<State>("joint_states", ({ header: { stamp }, position }) => {
          const now = { timeS: stamp.sec + stamp.nanosec * 1e-9, rad: position[0]! };
          if (!(Math.abs(now.rad - since.rad) < 1e-4)) since = now;
          if (now.timeS - since.timeS < 0.5) return;
          stop();
          resolve(now.rad);
        });
      }),
  );
}

test("a crate is picked up, remembered and seen by a visitor", async ({ page, context, graph }) => {
  await open(page, graph);
  await expect(readout(page, "Planner")).toHaveText("Offline planner");
  const crates = page.getByRole("list", { name: "Nearest crates" }).getByRole("listitem");
  await expect(crates).toHaveCount(8);
  await expect(crates.first()).toContainText("1.10, 0.00, 0.14");

  await say(page, "<img src=x> juggle");
  await expect(status(page)).toContainText('Refused: the offline planner does not understand "<img src x> juggle"');

  await page.getByRole("button", { name: "Pick up crate 2", exact: true }).click();
  await expect(status(page)).toContainText("Done: crate_2 is held", MOTION);
  await expect(readout(page, "Holding")).toHaveText("crate 2");
  await expect(readout(page, "Plan")).toHaveText("Pick up crate_2.");
  await expect(readout(page, "Note")).toContainText("friction");
  await expect(page.getByRole("list", { name: "Keyframes" })).toContainText("Grip crate 2");
  await expect(readout(page, "Base")).toHaveText("25.0°");

  await page.getByRole("button", { name: "Reset" }).click();
  await expect(readout(page, "Holding")).toHaveText("nothing");
  await expect(page.locator("body[data-nodes=up]")).toBeAttached();
  await page.getByRole("button", { name: "Replay: Pick up crate 2" }).click();
  await expect(readout(page, "Holding")).toHaveText("crate 2", MOTION);
  await expect(status(page)).toContainText("Done: crate_2 is held", MOTION);
  await page.getByRole("button", { name: "Delete: Pick up crate 2" }).click();
  await expect(page.getByRole("list", { name: "Stored movements" }).getByRole("listitem")).toHaveCount(0);
  await page.close();

  const visitor = await context.newPage();
  await open(visitor, graph, "/live");
  await expect(readout(visitor, "Holding")).toHaveText("crate 2");
  await expect(readout(visitor, "Plan")).toHaveText("Pick up crate_2.");
  await expect(visitor.getByRole("textbox")).toHaveCount(0);
  await expect(visitor.getByRole("button", { name: /Pick up|Stop|Reset|Base left/ })).toHaveCount(0);
});

test("a token leaves the address bar, and is still offered after a reload", async ({ page, graph }) => {
  const offered = async () => new URL((await page.waitForEvent("websocket")).url()).searchParams.get("token");
  const [first] = await Promise.all([offered(), page.goto(`${graph.url}/?quality=minimal#token=made-up-token`)]);
  expect(page.url()).toBe(`${graph.url}/?quality=minimal`);
  const [second] = await Promise.all([offered(), page.reload()]);
  expect([first, second]).toEqual(["made-up-token", "made-up-token"]);
});

test("the arm moves while a key or a button is held, and stops with it", async ({ page, graph }) => {
  await open(page, graph);
  await page.getByRole("button", { name: "Reset" }).click();
  await expect(readout(page, "Base")).toHaveText("0.0°");

  await page.keyboard.down("a");
  await expect.poll(() => angle(page, "Base"), MOTION).toBeGreaterThan(5);
  await page.keyboard.up("a");
  const left = await baseAtRest(page);

  await page.getByRole("button", { name: "Base right" }).hover();
  await page.mouse.down();
  await expect.poll(() => angle(page, "Base"), MOTION).toBeLessThan((left * 180) / Math.PI - 5);
  await page.mouse.up();
  await baseAtRest(page);

  await say(page, "dance ten times");
  await expect(status(page)).toContainText("Moving", MOTION);
  await page.keyboard.press("Escape");
  await expect(status(page)).toHaveText("Failed: stopped");

  // Nothing more gets through, with the key still down. A jog that ran on would end at the base's limit.
  const before = await baseAtRest(page);
  await page.locator("canvas.stage").focus();
  await page.keyboard.down("d");
  await expect.poll(() => angle(page, "Base"), MOTION).toBeLessThan((before * 180) / Math.PI - 3);
  await page.evaluate(() => (WebSocket.prototype.send = () => undefined));
  expect(await baseAtRest(page)).toBeGreaterThan(-4 * Math.PI + 0.01);
});
