import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import type { Page } from "@playwright/test";

import { demoTest, expect, open, readout } from "./harness";
import { expectUsableAtEverySize, openTab, PHONE } from "./layouts";

// A stand-in for Claude's API, on loopback, that takes no key.
const api = createServer((_, response) => response.writeHead(401).end("{}"))
  .listen(0, "127.0.0.1")
  .unref();
await once(api, "listening");
const test = demoTest(["arm", "--planner", "offline"], {
  ANTHROPIC_API_KEY: "sk-ant-made-up",
  ANTHROPIC_BASE_URL: `http://127.0.0.1:${(api.address() as AddressInfo).port}`,
  no_proxy: "127.0.0.1",
});
const MOTION = { timeout: 120_000 };

const status = (page: Page) => page.getByRole("status", { name: "Command status" });
const box = (page: Page) => page.getByRole("textbox", { name: "Command" });
const items = (page: Page, list: string) => page.getByRole("list", { name: list }).getByRole("listitem");
const angle = async (page: Page, joint: string) => parseFloat((await readout(page, joint).textContent())!);

async function say(page: Page, text: string): Promise<void> {
  await box(page).fill(text);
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
  await expect(page.getByRole("status", { name: "Microphone" })).toHaveText("No microphone is in use");
  await expect(page.getByRole("button", { name: "Use my microphone" })).toBeEnabled();
  await openTab(page, "Crates");
  const crates = page.getByRole("table", { name: "Nearest crates" });
  await expect(crates.getByRole("columnheader")).toHaveText(["Crate", "Away", "x, y, z (m)"]);
  await expect(crates.getByRole("row")).toHaveCount(1 + 8);
  await expect(crates.getByRole("row").nth(1)).toContainText("1.10, 0.00, 0.14");

  await say(page, "<img src=x> juggle");
  await expect(status(page)).toContainText('Refused: The offline planner does not understand "<img src=x> juggle"');
  await expect(box(page), "a refused command is kept for editing").toHaveValue("<img src=x> juggle");

  await page.getByRole("button", { name: "Pick up crate 2", exact: true }).click();
  await expect(status(page)).toContainText("Done: Picked up crate 2", MOTION);
  await expect(readout(page, "Holding")).toHaveText("crate 2");
  await openTab(page, "Command");
  await expect(readout(page, "Plan")).toHaveText("Pick up crate 2.");
  await expect(readout(page, "Criteria")).toContainText(/^To count as done: Crate 2 is in a gripper/);
  await expect(readout(page, "Note")).toContainText("friction");
  await expect(page.getByRole("list", { name: "Keyframes" })).toContainText("Grip crate 2");
  await expect(readout(page, "Base")).toHaveText("25.0°");
  await expectUsableAtEverySize(page);

  await page.getByRole("button", { name: "Reset" }).click();
  await expect(readout(page, "Holding")).toHaveText("nothing");
  await expect(status(page)).toHaveText("Ready.");
  await expect(readout(page, "Plan")).toBeHidden();
  await expect(items(page, "Command history")).toHaveCount(0);
  await expect(items(page, "Keyframes")).toHaveCount(0);
  await expect(page.locator("body[data-nodes=up]")).toBeAttached();
  await openTab(page, "Memory");
  await page.getByRole("button", { name: "Replay: Pick up crate 2" }).click();
  await expect(readout(page, "Holding")).toHaveText("crate 2", MOTION);
  await expect(status(page)).toContainText("Done: Picked up crate 2", MOTION);
  await page.close();

  const visitor = await context.newPage();
  await open(visitor, graph, "/live");
  await expect(readout(visitor, "Holding")).toHaveText("crate 2");
  await expect(readout(visitor, "Plan")).toHaveText("Pick up crate 2.");
  await expect(items(visitor, "Command history")).toHaveText([/^Pick up crate 2Done: /]);
  await expect(visitor.getByRole("textbox")).toHaveCount(0);
  await expect(visitor.getByRole("button", { name: /Pick up|Stop|Reset|Base left/ })).toHaveCount(0);
});

test("each queued command keeps its result, and a double click deletes one movement, for now", async ({
  page,
  graph,
}) => {
  await open(page, graph);
  for (const text of ["turn left 8 degrees", "juggle", "turn right 8 degrees"]) await say(page, text);
  await expect(items(page, "Command history").first()).toHaveText(/^turn right 8 degreesDone: /, MOTION);
  await expect(items(page, "Command history").nth(1)).toHaveText(/^juggleRefused: /);
  await expect(items(page, "Command history").nth(2)).toHaveText(/^turn left 8 degreesDone: /);

  await openTab(page, "Memory");
  const stored = items(page, "Stored movements");
  await expect(stored.first()).toHaveText(/^Turned the base to /);
  const before = await stored.allInnerTexts();
  // The second half of the double click comes once the next row has taken the first one's place.
  await page.getByRole("button", { name: "Delete: turn right 8 degrees" }).click();
  await expect(stored.first()).toHaveText(before[1]!);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(page.getByRole("button", { name: "Undo" })).toBeInViewport();
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(stored).toHaveText(before);
  await expect(page.getByRole("button", { name: "Undo" })).toBeHidden();
});

test("with a bad key the buttons still work, and one click switches to the offline planner", async ({
  page,
  graph,
}) => {
  await open(page, graph);
  await page.evaluate(() => window.robolab.bridge.setParameter("brain_planner.planner", "claude"));
  await expect(readout(page, "Planner")).toContainText("claude");
  await say(page, "turn left 5 degrees");
  await expect(status(page)).toContainText("the API key was not accepted", MOTION);
  await openTab(page, "Crates");
  await page
    .getByRole("button", { name: /^Pick up crate \d/ })
    .first()
    .click();
  await expect(status(page)).toContainText("Moving: Pick up crate", MOTION);
  await openTab(page, "Command");
  await page.getByRole("button", { name: "Reset" }).click();
  await expect(readout(page, "Plan")).toBeHidden();

  await page.getByRole("button", { name: "Use the offline planner" }).click();
  await expect(readout(page, "Planner")).toHaveText("Offline planner");
  await box(page).press("Enter");
  await expect(items(page, "Command history").first()).toHaveText(/^turn left 5 degreesDone: /, MOTION);
  await expect(page.getByRole("button", { name: "Use Claude" })).toBeVisible();
});

test("only crates in sight have labels, and no two labels overlap", async ({ page, graph }) => {
  await open(page, graph);
  await page.getByRole("button", { name: "Reset" }).click();
  const labels = page.locator(".arm-label:visible");
  // From the room's corner, others hide crates 19 and 20. From above, nothing hides 20.
  await expect(labels.filter({ hasText: /^2[2-5]$/ })).toHaveCount(4);
  await expect(labels.filter({ hasText: /^(19|20)$/ })).toHaveCount(0);
  await page.getByRole("button", { name: "Above" }).click();
  await expect(labels.filter({ hasText: "20" })).toHaveCount(1);

  await page.getByRole("button", { name: "Room" }).click();
  await page.setViewportSize(PHONE);
  const overlaps = () =>
    labels.evaluateAll((all) => {
      const boxes = all.map((label) => label.getBoundingClientRect());
      const over = boxes.filter((a) =>
        boxes.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom),
      );
      return { enough: boxes.length >= 12 && boxes.every(({ right }) => right < 390), over: over.length };
    });
  await expect.poll(overlaps).toEqual({ enough: true, over: 0 });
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

  await openTab(page, "Joints");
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
  await expect(status(page)).toHaveText("Stopped.");
  await expect(page.locator(".result.bad")).toHaveCount(0);

  // Nothing more gets through, with the key still down. A jog that ran on would end at the base's limit.
  const before = await baseAtRest(page);
  await page.locator("canvas.stage").focus();
  await page.keyboard.down("d");
  await expect.poll(() => angle(page, "Base"), MOTION).toBeLessThan((before * 180) / Math.PI - 3);
  await page.evaluate(() => (WebSocket.prototype.send = () => undefined));
  expect(await baseAtRest(page)).toBeGreaterThan(-4 * Math.PI + 0.01);
});
