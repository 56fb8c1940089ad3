import type { Page } from "@playwright/test";

import type { TeleopStatus } from "../src/demos/teleop/arm";
import { demoTest, expect, open, PHONE, readout } from "./harness";

const test = demoTest(["teleop", "--camera", "none"]);

const position = async (page: Page, arm: string) =>
  ((await readout(page, `${arm} position`).textContent()) ?? "").split(",").map(parseFloat);

const isShown = (page: Page, name: string) =>
  page.evaluate((named) => window.robolab.stage.scene.getObjectByName(named)?.visible, name);

/** Where a point this far from the left target is on the screen. */
const onScreen = (page: Page, by: [number, number, number]) =>
  page.evaluate(([x, y, z]) => {
    const { stage } = window.robolab;
    return stage.project(stage.scene.getObjectByName("left_target")!.position.clone().add({ x, y, z }))!;
  }, by);

async function home(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Home" }).click();
  await expect(readout(page, "Left position")).toHaveText(/^-0\.143, 0\.263/);
  await expect(readout(page, "Left state")).toHaveText("At the target");
  await expect(readout(page, "Left off target")).toHaveText("0.0 mm, 0.0°");
}

test("keys, gizmos and recorded hands move the arms, and a ghost shows a limit", async ({ page, graph }) => {
  await open(page, graph);
  await home(page);
  const [, , homeZ] = await position(page, "Left");

  await test.step("keys move the chosen arm until they are let go", async () => {
    await page.keyboard.press("2");
    // The page lets go of a held key when it loses its connection, as it may on an overloaded machine.
    const riseByKey = async () => {
      await page.keyboard.press("e", { delay: 200 });
      return (await position(page, "Right"))[2];
    };
    await expect.poll(riseByKey).toBeGreaterThan(homeZ! + 0.02);
    await expect(readout(page, "Right state")).not.toHaveText("Moving");
    expect((await position(page, "Left"))[2]).toBe(homeZ);
    await page.keyboard.press("g");
    await expect(readout(page, "Right opening")).toHaveText("0%");
    await page.getByRole("slider", { name: "Right gripper" }).fill("0.4");
    await expect(readout(page, "Right opening")).toHaveText("40%");
  });

  await test.step("dragging the upright handle into the table stops the arm above it", async () => {
    expect(await isShown(page, "left_ghost")).toBe(false);
    const [handle, below] = [await onScreen(page, [0, 0, 0.07]), await onScreen(page, [0, 0, -0.25])];
    await page.mouse.move(handle.x, handle.y);
    await page.mouse.down();
    await page.mouse.move(below.x, below.y, { steps: 4 });
    await page.mouse.up();
    await expect(readout(page, "Left state")).toHaveText("As near as it can get");
    await expect(readout(page, "Left reason")).toContainText("The table is in the way");
    expect(await isShown(page, "left_ghost")).toBe(true);
    await expect(page.getByRole("button", { name: "Operator" })).toHaveAttribute("aria-pressed", "true");
  });

  await test.step("stop drops the target and presses the clutch", async () => {
    await page.getByRole("button", { name: "Stop", exact: true }).click();
    await expect(readout(page, "Left state")).toHaveText("Holding");
    await expect(page.getByRole("switch", { name: /Clutch/ })).toBeChecked();
    await expect.poll(() => isShown(page, "left_ghost")).toBe(false);
  });

  await test.step("on a phone, the demo sends the arms home and its recorded hands take both", async () => {
    await page.setViewportSize(PHONE);
    // The recording runs in real time, so a slow page may not draw the moment at which this holds.
    await page.evaluate(() =>
      window.robolab.bridge.subscribe<TeleopStatus>("teleop/status", ({ left, right }) => {
        if (left.state === "engaged" && right.state === "engaged") document.body.dataset.bothEngaged = "";
      }),
    );
    await page.getByRole("navigation").getByRole("button", { name: "Hands" }).click();
    await page.getByRole("button", { name: "Play the demo" }).click();
    await expect(page.locator("body[data-both-engaged]")).toBeAttached();
    await expect(readout(page, "Right opening")).not.toHaveText("40%");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  });
});
