import { defineConfig } from "@playwright/test";

import { chromiumOptions } from "./test/chromium";

export default defineConfig({
  testDir: "test",
  // One graph and one browser at a time are all that two cores can run. Waits are long for the same reason.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1000, height: 640 },
    actionTimeout: 60_000,
    reducedMotion: "reduce",
    launchOptions: chromiumOptions(),
  },
});
