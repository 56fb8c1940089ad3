import { defineConfig } from "@playwright/test";

import { chromiumOptions } from "./test/chromium";

export default defineConfig({
  projects: [
    { name: "test", testDir: "test" },
    { name: "bench", testDir: "benchmarks" },
  ],
  // One graph and one browser at a time are all that two cores can run. Waits are long for the same reason.
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 90_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1000, height: 640 },
    actionTimeout: 90_000,
    reducedMotion: "reduce",
    launchOptions: chromiumOptions(),
  },
});
