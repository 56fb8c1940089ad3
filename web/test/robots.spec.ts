import { fileURLToPath } from "node:url";

import type { Page } from "@playwright/test";
import type { Mesh } from "three";

import { demoTest, expect, open, readout } from "./harness";
import { dragHandle, nearestHandleToGripper, position } from "./teleop-probes";

const heightM = async (page: Page) => (await position(page))[2]!;

/** The share of the free picture that the arms and objects span, and whether they are all inside it. */
function framed(page: Page) {
  return page.evaluate(() => {
    const { robot, markers, stage, layout } = window.robolab;
    const parts = [...Object.values(robot.model!.links), ...markers.meshes.values()];
    const places = parts.map((part) => part.getWorldPosition(part.position.clone())).filter(({ z }) => z > 0.79);
    const { x, y, width, height } = layout.frame;
    const shares = places.map((place) => stage.project(place)!).map((at) => [(at.x - x) / width, (at.y - y) / height]);
    const span = (axis: number) =>
      Math.max(...shares.map((at) => at[axis]!)) - Math.min(...shares.map((at) => at[axis]!));
    let vertices = 0;
    robot.model!.traverse((part) => (vertices += (part as Mesh).geometry?.getAttribute("position").count ?? 0));
    return {
      inside: shares.flat().every((share) => share > 0 && share < 1),
      span: Math.max(span(0), span(1)),
      vertices,
    };
  });
}

for (const [robot, arms] of [
  ["so101", 1],
  ["panda", 1],
  ["ur5", 2],
] as const) {
  const options = ["--robot", robot, "--arms", `${arms}`, "--without", "hand_tracker,teleop,voice,brain_planner"];
  if (robot === "panda")
    options.push("--world", fileURLToPath(new URL("../../examples/kitchen.yaml", import.meta.url)));
  const test = demoTest(["teleop", ...options]);
  const title = `${arms} ${robot}: drawn from its meshes, framed, and moved by its handles`;

  test(title, { tag: "@drawn" }, async ({ page, graph }, info) => {
    await open(page, graph);
    await expect(page).toHaveTitle(arms === 1 ? /^[^×]+ · / : / × 2 · /);
    await expect(page.getByRole("button", { name: "Operator" })).toBeVisible();
    await expect(page.getByRole("slider", { name: "Left gripper" })).toHaveCount(arms - 1);
    await expect.poll(async () => (await framed(page)).inside).toBe(true);
    expect((await framed(page)).span).toBeGreaterThan(0.55);
    expect((await framed(page)).vertices).toBeGreaterThan(20_000);
    await expect(readout(page, "Right state")).toHaveText("At rest");

    const beforeM = await heightM(page);
    await dragHandle(page, "right_move_upright", [0, 0, -0.03]);
    await expect.poll(() => heightM(page)).toBeCloseTo(beforeM - 0.03, 2);
    expect(await nearestHandleToGripper(page, "right")).toBeGreaterThan(0);
    await page.keyboard.press("g");
    await expect(readout(page, "Right opening")).toHaveText(/^[0-2]%$/);
    await page.screenshot({ path: info.outputPath(`${robot}.png`) });
    if (robot !== "so101") return;

    await test.step("at the edge of its reach, no key is dead", async () => {
      await page.evaluate(() => void (window.robolab.stage.invalidate = () => {}));
      const hold = async (key: string, until: () => Promise<unknown>) => {
        await page.keyboard.down(key);
        await until();
        await page.keyboard.up(key);
      };
      await hold("e", () => expect.poll(() => heightM(page)).toBeGreaterThan(beforeM + 0.15));
      await hold("s", () => expect(readout(page, "Right reason")).toContainText(/out of reach|at its limit/));
      const [x, , z] = await position(page);
      await hold("w", () => expect.poll(async () => (await position(page))[0]).toBeGreaterThan(x! + 0.03));
      await hold("q", () => expect.poll(() => heightM(page)).toBeLessThan(z! - 0.03));
      await expect(readout(page, "Right off target")).toHaveText(/^0\.\d mm/);
    });
  });
}
