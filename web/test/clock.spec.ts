import { expect, test } from "@playwright/test";

import { DelayedClock } from "../src/shell/clock";

function seeded(seed: number): () => number {
  return () => (seed = (seed * 16807) % 2147483647) / 2147483647;
}

/** Feed a clock a stamp every 20 ms, each up to `jitterMs` late. Returns the moments that it promised for them. */
function feed(clock: DelayedClock, rateAt: (wallMs: number) => number, jitterMs: number, random = seeded(1)) {
  const promises: { simS: number; arrivedMs: number; showMs: number }[] = [];
  let [simS, arrivedMs] = [0, 0];
  for (let wallMs = 0; wallMs < 8000; wallMs += 20) {
    if (rateAt(wallMs) === 0) continue;
    simS += 0.02 * rateAt(wallMs);
    arrivedMs = Math.max(arrivedMs, wallMs + jitterMs * random());
    clock.observe("joints", simS, arrivedMs);
    promises.push({ simS, arrivedMs, showMs: clock.wallTimeOf(simS)! });
  }
  return promises;
}

test("jitter in arrival is evened out", () => {
  const steady = feed(new DelayedClock(80), () => 1, 40).slice(100);
  const stepsMs = steady.slice(1).map(({ showMs }, index) => showMs - steady[index]!.showMs);
  expect(Math.min(...stepsMs)).toBeGreaterThan(17);
  expect(Math.max(...stepsMs)).toBeLessThan(23);
});

test("through pauses and changes of speed, the picture keeps every promise made to the sound", () => {
  for (let seed = 1; seed <= 20; seed++) {
    const random = seeded(7919 * seed);
    const rates = Array.from({ length: 8 }, () => [0, 0.1, 0.5, 1, 4][Math.floor(5 * random())]!);
    const clock = new DelayedClock(80);
    clock.leadsMs.set("sound", 50);
    const promises = feed(clock, (wallMs) => rates[Math.floor(wallMs / 1000)]!, 60, random);
    expect(Math.max(...promises.map(({ simS, showMs }) => Math.abs(clock.at(showMs) - simS)))).toBeLessThan(1e-6);
    const leadsMs = promises.map(({ showMs, arrivedMs }) => showMs - arrivedMs);
    expect(Math.min(...leadsMs)).toBeGreaterThan(50);
    expect(Math.max(...leadsMs)).toBeLessThan(500);
  }
});

test("a stopped clock is shown at its last stamp, and promises nothing beyond", () => {
  const clock = new DelayedClock(80);
  const { simS } = feed(clock, () => 1, 0).at(-1)!;
  expect(clock.at(60_000)).toBe(simS);
  expect(clock.wallTimeOf(simS + 0.001)).toBeUndefined();
});

test("a restart or a seek is a jump, and a stream that merely lags is not", () => {
  const clock = new DelayedClock(80);
  let jumps = 0;
  clock.onJump.add(() => jumps++);
  feed(clock, () => 1, 0);
  clock.observe("scene", 7.5, 8000);
  expect(jumps).toBe(0);
  clock.observe("joints", 0, 8020);
  expect([jumps, clock.at(9000)]).toEqual([1, 0]);
  clock.observe("joints", 100, 8040);
  expect([jumps, clock.at(9000)]).toEqual([2, 100]);
});
