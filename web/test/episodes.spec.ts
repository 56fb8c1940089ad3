import type { Health } from "../src/documents.gen";
import { demoTest, expect, open, readout } from "./harness";
import { expectUsableAtEverySize, openTab, PHONE } from "./layouts";

const test = demoTest(["teleop", "--without", "hand_tracker,teleop,voice,brain_planner"]);

test.use({ viewport: PHONE, hasTouch: true });

test("episodes borrow the table, and cameras draw only while they are shown", async ({ page, graph }) => {
  await open(page, graph);
  const tap = (name: string) => page.getByRole("button", { name, exact: true }).tap();
  const objects = () => page.evaluate(() => [...window.robolab.markers.meshes.keys()].sort());
  const episode = page.getByRole("status", { name: "Episode" });
  await expect.poll(objects).toContain("purple_block");
  const own = await objects();
  await openTab(page, "Drive", "With your hands");
  await page.keyboard.press("n");

  await openTab(page, "Record", "Cameras");
  await expect(episode, "N does nothing outside Record").toBeHidden();
  const redPixels = (canvas: HTMLCanvasElement) => {
    const { data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red > 2 * data[at + 1]!).length;
  };
  await page.locator(".sheet").evaluate((sheet) => sheet.scrollBy(0, 200));
  await expect.poll(() => page.getByRole("img", { name: "The top camera" }).evaluate(redPixels)).toBeGreaterThan(20);
  const drawing = () =>
    page.evaluate(
      () =>
        new Promise((resolve) =>
          window.robolab.bridge.subscribe<Health>("health", ({ nodes }) =>
            resolve(nodes.find(({ name }) => name === "cameras")?.message),
          ),
        ),
    );
  await expect.poll(drawing).toBe("drawing the preview");
  await page.getByRole("region", { name: "Cameras" }).getByText("Cameras", { exact: true }).tap();
  await expect.poll(drawing).toBe("nobody listens");

  await page.getByLabel("Task").selectOption("Stack");
  await page.keyboard.press("n");
  await expect(episode).toHaveText("Put the red block on the green block. Not done yet.");
  await expect.poll(async () => (await objects()).length).toBe(2);
  await expectUsableAtEverySize(page);
  await expect(page.locator(".hand-demo"), "the recorded hands would mime").toHaveAttribute("hidden");
  await page.keyboard.press("m");
  await expect(page.getByRole("log")).toContainText("nothing to keep");
  await tap("Grip");
  await expect(readout(page, "Left opening")).toHaveText("0%");
  await tap("Keep");
  await expect(page.getByText("1 kept, 0 successful. Nothing is saved without --record.")).toBeVisible();
  await expect.poll(objects).toEqual(own);
  await expect(page.locator(".hand-demo")).not.toHaveAttribute("hidden");
});
