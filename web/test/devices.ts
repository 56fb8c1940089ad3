import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import type { Page } from "@playwright/test";

import { chromiumOptions } from "./chromium";
import { demoTest } from "./harness";

const inCheckout = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const PYTHON = existsSync(inCheckout(".venv/bin/python")) ? inCheckout(".venv/bin/python") : "python3";

export const HARNESS = inCheckout("test");
/** Playwright empties it at the start of each run. Two workers must not write one file. */
export const MEDIA = inCheckout(`web/test-results/media-${process.env.TEST_PARALLEL_INDEX ?? 0}`);

/**
 * As `demoTest`, in a Chromium whose camera shows a film and whose microphone says "make a green cube" each time
 * it is opened. test/harness/browser_media.py makes both. The demo runs the real MediaPipe and Whisper.
 */
export function deviceTest(args: string[], { photo = "", environment = {} } = {}) {
  const models = { ROBOLAB_HAND_MODEL: "wheel", ROBOLAB_SPEECH_MODEL: "tiny" };
  const launchOptions = chromiumOptions();
  launchOptions.args?.push(
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-video-capture=${join(MEDIA, "hand.y4m")}`,
    `--use-file-for-fake-audio-capture=${join(MEDIA, "said.wav")}%noloop`,
  );
  const makeMedia = () => {
    mkdirSync(MEDIA, { recursive: true });
    execFileSync(PYTHON, ["-m", "harness.browser_media", MEDIA, ...(photo ? [photo] : [])], { cwd: HARNESS });
  };
  return demoTest(args, { ...models, ...environment }, makeMedia).extend({
    launchOptions: [launchOptions, { scope: "worker" }],
  });
}

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

export const says = (page: Page, device: "Camera" | "Microphone") =>
  page.getByRole("status", { name: device, exact: true });

/** Things still move, but are not drawn. Without a graphics card, drawing takes the processor that the tracker needs. */
export const stopDrawing = (page: Page) => page.evaluate(() => void (window.robolab.stage.invalidate = () => {}));
