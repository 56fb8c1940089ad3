import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import type { LaunchOptions } from "@playwright/test";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The system's Chromium: the one named by ROBOLAB_CHROMIUM, or the first on PATH. */
export function chromiumOptions(): LaunchOptions {
  const candidates = (process.env.PATH ?? "").split(delimiter).flatMap((dir) => NAMES.map((name) => join(dir, name)));
  const executablePath = process.env.ROBOLAB_CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("No Chromium on PATH: install it, or name one in ROBOLAB_CHROMIUM.");
  // WebGL on the processor, and the rest of the page composited without it, which is several times cheaper.
  return { executablePath, args: ["--enable-unsafe-swiftshader", "--disable-gpu", "--disable-quic"] };
}
