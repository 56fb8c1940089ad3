import type { Page } from "@playwright/test";

import { deviceTest, MEDIA, press, says, stopDrawing } from "./devices";
import { expect, open } from "./harness";
import { openTab } from "./layouts";

// The sound file has the model loaded before anyone speaks.
const test = deviceTest(["sandbox", "--camera", "none", "--microphone", `${MEDIA}/silence.wav`]);

/** Keeps each stream that the page is given in `window.streams`, or fails with the error named in `window.fault`. */
function watchDevices(page: Page) {
  return page.addInitScript(`{
    const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    window.streams = [];
    navigator.mediaDevices.getUserMedia = async (wanted) => {
      if (window.fault) throw new DOMException("", window.fault);
      return streams[streams.push(await ask(wanted)) - 1];
    };
  }`);
}

const capturing = (page: Page) =>
  page.evaluate<number>(
    "streams.flatMap((s) => s.getTracks()).filter((t) => t.enabled && t.readyState == 'live').length",
  );

const hide = (page: Page, value: boolean) =>
  page.evaluate((hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);

const objects = (page: Page) =>
  page.evaluate(() =>
    [...window.robolab.markers.latest.values()].map((m) => ({ ...m.pose.position, what: `${m.text} ${m.ns}` })),
  );

test("a spoken command makes a cube, and a filmed hand lifts it", async ({ page, graph }) => {
  await watchDevices(page);
  await open(page, graph);
  await expect(page.getByText("get your commands, not your voice")).toBeVisible();
  expect(await page.evaluate("streams.length")).toBe(0);
  await stopDrawing(page);

  await expect(says(page, "Microphone")).toHaveText("Silence.wav has ended");
  await press(page, "Use my microphone");
  const level = () =>
    page.getByRole("meter", { name: "Sound level" }).evaluate((meter: HTMLMeterElement) => meter.value);
  await expect.poll(level, { intervals: [50] }).toBeGreaterThan(0.2);
  await expect.poll(() => objects(page)).toMatchObject([{ what: "green cube_1", z: expect.closeTo(0.5, 2) }]);
  await expect(says(page, "Microphone")).toHaveText("Listening to the browser's microphone");
  await openTab(page, "Help");
  await press(page, "Microphone on · Stop");
  await openTab(page, "Controls");
  expect(await capturing(page)).toBe(0);

  await press(page, "Use my camera");
  await expect(page.getByRole("combobox", { name: "Which camera" })).toContainText("hand.y4m");
  await expect.poll(async () => (await objects(page))[0]!.z, { intervals: [100] }).toBeGreaterThan(2);

  await test.step("a hidden tab captures nothing, and its hand lets go", async () => {
    await hide(page, true);
    expect(await capturing(page)).toBe(0);
    await expect(says(page, "Camera")).toContainText("paused while this tab is hidden");
    await expect.poll(async () => (await objects(page))[0]!.z).toBeLessThan(0.8);
  });
});

test("one page holds the camera, and each thing that goes wrong is put in words", async ({ page, context, graph }) => {
  const other = await context.newPage();
  await Promise.all([page, other].map(async (each) => (await watchDevices(each), open(each, graph))));
  const use = other.getByRole("button", { name: "Use my camera" });

  for (const [fault, words] of [
    ["NotAllowedError", "refused. Allow it"],
    ["NotReadableError", "is busy"],
    ["NotFoundError", "Plug one in"],
  ]) {
    await page.evaluate(`window.fault = "${fault}"`);
    await press(page, "Use my camera");
    await expect(says(page, "Camera")).toContainText(words!);
  }

  await page.evaluate("window.fault = ''");
  await press(page, "Use my camera");
  await expect(says(other, "Camera")).toContainText("Another page is using its camera");
  await expect(use).toBeDisabled();

  await test.step("the picture reaches others only once it is shared", async () => {
    await other.evaluate("window.previews = 0; robolab.bridge.subscribe('hands/preview', () => previews++); 0");
    await other.evaluate("window.hands = 0; robolab.bridge.subscribe('hands', () => hands++); 0");
    await expect.poll(() => other.evaluate("hands")).toBeGreaterThan(10);
    expect(await other.evaluate("previews")).toBe(0);
    await page.getByRole("switch", { name: "Share my picture" }).check();
    await expect.poll(() => other.evaluate("previews")).toBeGreaterThan(0);
  });

  await hide(page, true);
  await expect(says(other, "Camera")).toContainText("bring its tab to the front");
  await hide(page, false);
  await expect(use).toBeDisabled();

  await page.evaluate("streams.at(-1).getTracks()[0].dispatchEvent(new Event('ended'))");
  await expect(says(page, "Camera")).toContainText("unplugged");
  expect(await capturing(page)).toBe(0);

  // As in Firefox and Safari, the frames then come from the preview.
  await other.evaluate("delete window.MediaStreamTrackProcessor");
  await use.click();
  await expect(says(other, "Camera")).toHaveText(/^Tracking/);
  await expect(says(page, "Camera")).toContainText("Another page");
  await page.evaluate("window.said = []; robolab.bridge.subscribe('hands/status', (s) => said.push(s.message)); 0");
  await other.close({ runBeforeUnload: true });
  await expect.poll(() => page.evaluate("said.at(-1)")).toMatch(/the page that had the camera/);

  // As a browser leaves it on a page that is neither localhost nor HTTPS.
  await page.evaluate("delete Navigator.prototype.mediaDevices");
  await press(page, "Use my microphone");
  await expect(says(page, "Microphone")).toContainText(`Open http://localhost:${new URL(graph.url).port}`);
});
