import { expect, test } from "@playwright/test";

import { Pacing } from "../src/shell/pacing";

function qualityAfter(pacing: Pacing, frames: number, frameMs: number): string {
  for (let frame = 0; frame < frames; frame++) pacing.record(frameMs);
  return pacing.quality.name;
}

test("quality falls on slow frames, not on one stall, and comes back with caution", () => {
  const pacing = new Pacing(null, false);
  pacing.record(3000);
  expect(qualityAfter(pacing, 50, 16)).toBe("high");
  expect(qualityAfter(pacing, 50, 200)).toBe("minimal");
  expect(pacing.restMs).toBe(200);
  expect(qualityAfter(pacing, 600, 16)).toBe("minimal");
  expect(qualityAfter(pacing, 20_000, 16)).toBe("high");
  expect(pacing.restMs).toBe(0);
});

test("a quality named in the address stays", () => {
  expect(qualityAfter(new Pacing("high", true), 50, 500)).toBe("high");
});
