import { demoTest, expect, open, readout } from "./harness";

const options = ["--arms", "1", "--task", "Lift", "--cameras", "scene,wrist"];
const test = demoTest(["teleop", ...options, "--without", "hand_tracker,teleop,voice,brain_planner"]);

test("episodes are run by button and key, and a camera is drawn only while it is shown", async ({ page, graph }) => {
  await open(page, graph);
  const panel = page.getByRole("main");
  await expect(panel.getByRole("status", { name: "Episode" })).toHaveText(/^Lift .* Not done yet/);
  const redPixels = (canvas: HTMLCanvasElement) => {
    const { data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red > 3 * data[at + 1]!).length;
  };
  await expect.poll(() => page.getByRole("img", { name: "The scene camera" }).evaluate(redPixels)).toBeGreaterThan(20);
  const drawing = () =>
    page.evaluate(
      () =>
        new Promise((resolve) => {
          type Health = { nodes: { name: string; message: string }[] };
          window.robolab.bridge.subscribe<Health>("health", ({ nodes }) =>
            resolve(nodes.find(({ name }) => name === "cameras")?.message),
          );
        }),
    );
  await expect.poll(drawing).toBe("drawing scene");
  await page.getByRole("region", { name: "Cameras" }).getByText("scene").click();
  await expect.poll(drawing).toBe("nobody listens");

  await page.keyboard.press("m");
  await expect(page.getByRole("log")).toContainText("nothing to keep");
  await page.getByRole("button", { name: "Grip", exact: true }).click();
  await expect(readout(page, "Right opening")).toHaveText("0%");
  await page.keyboard.press("m");
  await expect(panel).toContainText("1 kept, 0 successful. Nothing is saved without --record.");
  await panel.getByLabel("Task").selectOption("Stack");
  await panel.getByRole("button", { name: "Start" }).click();
  await expect(panel.getByRole("status", { name: "Episode" })).toHaveText(/^Stack .* Not done yet/);
  await expect.poll(() => page.evaluate(() => window.robolab.markers.meshes.size)).toBe(2);
  await panel.getByRole("button", { name: "Drop" }).click();
  await expect(panel.getByRole("button", { name: "Start" })).toBeVisible();
});
