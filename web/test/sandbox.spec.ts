import type { Page } from "@playwright/test";

import { demoTest, expect, open, readout } from "./harness";
import { expectUsableAtEverySize, openTab, PHONE } from "./layouts";

const test = demoTest(["sandbox", "--camera", "none", "--microphone", "none"]);

/** The newest measured marker of the only object, and where it is on the screen. */
async function onlyObject(page: Page) {
  // The readouts come on another topic, and may tell of the object first.
  await expect.poll(() => page.evaluate(() => window.robolab.markers.latest.size)).toBeGreaterThan(0);
  return page.evaluate(() => {
    const { markers, stage } = window.robolab;
    const [marker] = markers.latest.values();
    const at = stage.project(stage.cameras.camera.position.clone().copy(marker!.pose.position))!;
    return { ...marker!.pose.position, size: marker!.scale.x, turn: marker!.pose.orientation.w, at };
  });
}

const cameraPosition = (page: Page) => page.evaluate(() => window.robolab.stage.cameras.camera.position.toArray());

async function type(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Command" }).fill(text);
  await page.keyboard.press("Enter");
}

test("the mouse and typed commands do all that hands and voice do", async ({ page, graph }) => {
  await open(page, graph);
  await expect(readout(page, "Tracking")).toHaveText("off");
  await expect(page.getByRole("status", { name: "Microphone" })).toHaveText("No microphone is in use");
  await openTab(page, "Help");
  await expect(page.getByText("Pinch empty space")).toBeVisible();

  await type(page, "<b>dance</b>");
  await expect(page.getByRole("status", { name: "Last command" })).toContainText(/<b>dance<.b>not a command/i);
  await expect(page.getByRole("textbox", { name: "Command" })).toHaveValue("<b>dance</b>");
  await type(page, "make a purple box");
  await expect(readout(page, "Objects")).toHaveText("1 of 250");
  await expect(page.getByRole("status", { name: "Last command" })).toContainText("Created a purple cube");
  await expect(page.locator(".sandbox-tag")).toHaveText("Purple cube");
  await page.keyboard.type("xy");
  await page.keyboard.press("Backspace");
  await expect(page.getByRole("textbox", { name: "Command" })).toHaveValue("x");
  await expect.poll(async () => (await onlyObject(page)).z).toBeCloseTo(0.5, 2);

  const { at } = await onlyObject(page);
  await page.mouse.move(at.x, at.y);
  await page.mouse.down();
  await page.mouse.move(at.x + 60, at.y - 120, { steps: 3 });
  await expect(readout(page, "Gesture")).toHaveText("holding");
  await expect.poll(async () => Math.abs((await onlyObject(page)).at.y - (at.y - 120))).toBeLessThan(3);
  for (const key of ["Shift", "Alt"]) {
    await page.keyboard.down(key);
    await page.mouse.wheel(0, -300);
    await page.keyboard.up(key);
  }
  await expect.poll(async () => (await onlyObject(page)).size).toBeCloseTo(1.4, 1);
  await expect.poll(async () => (await onlyObject(page)).turn).toBeCloseTo(Math.cos(0.39), 1);
  await page.mouse.up();
  await expect.poll(async () => (await onlyObject(page)).z).toBeLessThan(1);
  await page.keyboard.press("Backspace");
  await expect(readout(page, "Objects")).toHaveText("0 of 250");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(readout(page, "Objects")).toHaveText("1 of 250");
  await page.getByRole("button", { name: "Clear all" }).click();
  await expect(readout(page, "Objects")).toHaveText("0 of 250");

  const tenthPx = 0.1 * (await page.evaluate(() => window.robolab.layout.frame.width));
  for (const way of [1, -1]) {
    await page.mouse.move(350 - tenthPx * way, 470);
    await page.mouse.down();
    await page.mouse.move(350 + tenthPx * way, 470, { steps: 2 });
    await page.mouse.up();
    await expect.poll(async () => (await cameraPosition(page))[1]).toBeCloseTo(way > 0 ? 12 * Math.sin(0.6) : 0, 1);
  }
  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await cameraPosition(page))[2]).toBeCloseTo(8 / 1.21, 1);
  await page.getByRole("button", { name: "Reset the view" }).click();
  await expect.poll(async () => (await cameraPosition(page))[2]).toBeCloseTo(8, 1);

  await test.step("a visitor's phone shows the presenter's whole view, and no tile to press", async () => {
    await page.mouse.click(640, 470);
    await page.mouse.move(850, 200);
    await type(page, "make a cube");
    await expect.poll(async () => (await onlyObject(page)).z).toBeCloseTo(0.5, 2);
    const visitor = await page.context().newPage();
    await visitor.setViewportSize(PHONE);
    await open(visitor, graph, "/live");
    await expect(visitor.getByRole("button", { name: /Spawn|Undo|Delete|Clear/ })).toHaveCount(0);

    const cube = (await onlyObject(page)).at;
    expect(cube.x).toBeGreaterThan(590);
    await page.bringToFront();
    await page.mouse.move(cube.x, cube.y);
    const ringToCube = async () => {
      const [ring, { at }] = [await visitor.locator(".sandbox-cursor").boundingBox(), await onlyObject(visitor)];
      return ring && at ? Math.hypot(ring.x + ring.width / 2 - at.x, ring.y + ring.height / 2 - at.y) : Infinity;
    };
    await expect.poll(ringToCube).toBeLessThan(3);
    expect((await onlyObject(visitor)).at.x).toBeLessThan(PHONE.width - 10);
    await visitor.close();
    await page.getByRole("button", { name: "Delete" }).click();
    await expect(readout(page, "Objects")).toHaveText("0 of 250");
    await page.mouse.click(350, 350);
  });
  await expectUsableAtEverySize(page);
});

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true });

  test("a tap spawns, fingers push and zoom, and the recorded hand finds the tiles", async ({ page, graph }) => {
    await open(page, graph);
    await page.getByRole("button", { name: "Spawn a blue sphere" }).tap();
    await expect(readout(page, "Selected")).toHaveText("blue sphere");

    await expect.poll(async () => (await onlyObject(page)).z).toBeCloseTo(0.5, 2);

    const screen = await page.context().newCDPSession(page);
    const camera = await cameraPosition(page);
    const distanceM = async () => {
      const { x, y, z } = await onlyObject(page);
      return Math.hypot(x - camera[0], y - camera[1], z - camera[2]);
    };
    const [nearM, { at }] = [await distanceM(), await onlyObject(page)];
    const lead = { x: at.x, y: at.y, id: 0 };
    const three = (thirdY: number) => [lead, { x: 60, y: 400, id: 1 }, { x: 330, y: thirdY, id: 2 }];
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [lead] });
    await expect(readout(page, "Gesture")).toHaveText("holding");
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: three(400) });
    await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: three(480) });
    await expect.poll(distanceM).toBeLessThan(0.9 * nearM);
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect(readout(page, "Gesture")).not.toHaveText("holding");

    const [, , heightM] = camera;
    const fingers = (apart: number) => [-1, 1].map((side, id) => ({ x: 195 + (side * apart) / 2, y: 440, id }));
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(200) });
    await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(140) });
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await expect.poll(async () => (await cameraPosition(page))[2]).toBeCloseTo(heightM / 0.7, 1);

    await openTab(page, "Controls");
    await page.getByRole("button", { name: "Play the demo" }).tap();
    const preview = page.getByRole("img", { name: "Tracked hands, mirrored" });
    const drawn = (canvas: HTMLCanvasElement) =>
      canvas.getContext("2d")!.getImageData(0, 0, 320, 240).data.some(Boolean);
    await expect.poll(() => preview.evaluate(drawn)).toBe(true);
    await expect.poll(() => page.evaluate(() => window.robolab.markers.latest.size)).toBeGreaterThan(1);
  });
});
