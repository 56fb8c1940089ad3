import type { Page } from "@playwright/test";

import type { TeleopStatus } from "../src/documents.gen";
import { demoTest, expect, open, readout } from "./harness";
import { expectUsableAtEverySize, openTab, PHONE } from "./layouts";
import { dragHandle, nearestHandleToGripper, position } from "./teleop-probes";

const test = demoTest(["teleop", "--camera", "none"]);

const isShown = (page: Page, name: string) =>
  page.evaluate((named) => window.robolab.stage.scene.getObjectByName(named)?.visible, name);

async function home(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Home" }).click();
  await expect(readout(page, "Left position")).toHaveText(/^-0\.143, 0\.263/);
  await expect(readout(page, "Left state")).toHaveText("At the target");
  await expect(readout(page, "Left off target")).toHaveText("0.0 mm, 0.0°");
}

test("keys, handles and recorded hands move the arms, and a ghost shows a limit", async ({ page, graph }) => {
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

  await test.step("a joint is plotted with its target, and the wrench", async () => {
    await openTab(page, "Drive", "Plots and numbers");
    await page.getByLabel("Plotted joint").selectOption({ index: 1 });
    const legend = async (name: string) => {
      const words = await page.getByRole("img", { name, exact: true }).getAttribute("aria-description");
      return Object.fromEntries(words!.split(", ").map((each) => each.split(" ") as [string, string]));
    };
    await page.getByRole("img", { name: "Joint", exact: true }).scrollIntoViewIfNeeded();
    // At home, that is 0.3 rad.
    await expect.poll(() => legend("Joint")).toEqual({ measured: "17.19", target: "17.19" });
    expect(await legend("Force")).toEqual({ x: "0.00", y: "0.00", z: "0.00" });
  });

  await test.step("the handles stand clear of the gripper, and each moves it its own way", async () => {
    expect(await nearestHandleToGripper(page, "left")).toBeGreaterThan(0.005);
    const [x, y] = await position(page, "Left");
    const near = (...metres: number[]) => metres.map((value) => expect.closeTo(value, 1.7));
    await dragHandle(page, "left_move_ring", [-0.04, -0.05, 0]);
    await expect.poll(() => position(page, "Left")).toEqual(near(x! - 0.04, y! - 0.05, homeZ!));
    await dragHandle(page, "left_move_left", [0, 0.05, 0.03]);
    await expect.poll(() => position(page, "Left")).toEqual(near(x! - 0.04, y!, homeZ!));

    await page.getByRole("button", { name: "Turn", exact: true }).click();
    await dragHandle(page, "left_turn_left", [0, 0, 0.05]);
    const toolAxis = () =>
      page.evaluate(() => {
        const tool = window.robolab.robot.model!.links.left_tool!;
        return tool.getWorldDirection(tool.position.clone());
      });
    // Its left side rose, so the fingers swing to the left.
    await expect.poll(async () => (await toolAxis()).y).toBeGreaterThan(0.15);
    await page.keyboard.press("r");
    await home(page);
  });

  await test.step("dragging the upright handle into the table stops the arm above it", async () => {
    expect(await isShown(page, "left_ghost")).toBe(false);
    await dragHandle(page, "left_move_upright", [0, 0, -0.3]);
    await expect(readout(page, "Left state")).toHaveText("As near as it can get");
    await expect(readout(page, "Left reason")).toContainText("The table is in the way");
    expect(await isShown(page, "left_ghost")).toBe(true);
    const spot = () =>
      page.evaluate(() => window.robolab.stage.scene.getObjectByName("right_spot")!.position.toArray());
    const [x, y] = await position(page, "Right");
    expect(await spot()).toEqual([x!, y!, 0.805].map((metres) => expect.closeTo(metres, 1.7)));
    await expect(page.getByRole("button", { name: "Operator" })).toHaveAttribute("aria-pressed", "true");
  });

  await test.step("stop drops the target and presses the clutch", async () => {
    await page.getByRole("button", { name: "Stop", exact: true }).click();
    await expect(readout(page, "Left state")).toHaveText("At rest");
    await openTab(page, "Drive", "With your hands");
    await expect(page.getByRole("switch", { name: /Clutch/ })).toBeChecked();
    await expect.poll(() => isShown(page, "left_ghost")).toBe(false);
  });

  await test.step("on a phone, the demo sends the arms home and its recorded hands take both", async () => {
    await page.setViewportSize(PHONE);
    // A slow page may not draw the moment at which this holds.
    await page.evaluate(() =>
      window.robolab.bridge.subscribe<TeleopStatus>("teleop/status", ({ left, right }) => {
        if (left.state === "engaged" && right.state === "engaged") document.body.dataset.bothEngaged = "";
      }),
    );
    await openTab(page, "Drive", "With your hands");
    await expect(page.getByRole("button", { name: "Use my camera" })).toBeEnabled();
    await page.getByRole("button", { name: "Play the demo" }).click();
    await expect(page.locator("body[data-both-engaged]")).toBeAttached();
    await expect(readout(page, "Right opening")).not.toHaveText("40%");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
    // Or the recorded hands would still hold the arms in the next test.
    await page.evaluate(() => window.robolab.bridge.call("hands/stop_demo"));
    await expect(page.getByRole("button", { name: "Play the demo" })).toBeVisible();
  });
});

test("the command box asks which block, shows the plan, and remembers", async ({ page, graph }) => {
  await open(page, graph);
  await home(page);
  await page.getByRole("button", { name: "Reset objects" }).click();
  await openTab(page, "Command");
  const box = page.getByRole("textbox", { name: "Command" });
  const status = page.getByRole("status", { name: "Command status" });
  await box.fill("point at the block");
  await box.press("Enter");
  const answer = page.getByRole("group", { name: "Which do you mean?" }).getByRole("button", { name: "green block" });
  await expect(answer).toBeVisible();
  await expectUsableAtEverySize(page);
  await answer.dblclick();
  await expect(status).toContainText("Done: Moved the gripper to");
  await expect(readout(page, "Plan")).toContainText("Set the gripper at");
  await expect(page.locator(".arm-memory li")).toHaveText([/^Moved the gripper/]);
  await expect(page.locator(".arm-history li").first()).toContainText("Done");
  await box.fill("how many blocks are there?");
  await box.press("Enter");
  await expect(status).toContainText("There are 4 blocks");
});
