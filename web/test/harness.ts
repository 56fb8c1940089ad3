import { expect, type Page, test as base } from "@playwright/test";

import type {} from "../src/shell";
import { Graph } from "./graph";

export { expect };

/** Load a graph's page, and wait until it is connected and every node is up. */
export async function open(page: Page, graph: Graph, path = "/"): Promise<void> {
  await page.goto(`${graph.url}${path}?quality=${process.env.ROBOLAB_QUALITY ?? "minimal"}`);
  await expect(page.locator("body[data-ready][data-connection=connected][data-nodes=up]")).toBeAttached();
}

/** The value beside a readout's label. */
export function readout(page: Page, label: string) {
  return page.locator(`[data-readout="${label}"]`);
}

/** Things move and are laid out, but no triangle is filled: on a processor, that takes most of a test's time. */
function spareTheProcessor(): void {
  for (const name of ["drawElements", "drawArrays", "drawElementsInstanced", "drawArraysInstanced"] as const)
    WebGL2RenderingContext.prototype[name] = () => {};
  window.requestAnimationFrame = (step) => window.setTimeout(() => step(performance.now()), 50);
  window.cancelAnimationFrame = (id) => clearTimeout(id);
}

/**
 * Playwright's `test`, with one `robolab ARGS...` as the `graph` of all the file's tests.
 * A test fails if its page logs an error or asks for anything but that graph. One that looks at the picture needs
 * the tag `@drawn`.
 */
export function demoTest(args: readonly string[], environment: Record<string, string> = {}, prepare = () => {}) {
  return base.extend<{ watch: void }, { graph: Graph }>({
    graph: [
      async ({}, use) => {
        prepare();
        const graph = new Graph();
        try {
          await graph.start(args, environment);
          await use(graph);
        } finally {
          await graph.stop();
        }
      },
      { scope: "worker", timeout: 600_000 },
    ],
    watch: [
      async ({ context, graph }, use, testInfo) => {
        const drawn = testInfo.tags.includes("@drawn") || testInfo.project.name === "bench";
        if (!drawn) await context.addInitScript(spareTheProcessor);
        const faults: string[] = [];
        const checkAddress = (address: string) => {
          const { protocol, host } = new URL(address);
          if (/^(http|ws)/.test(protocol) && host !== new URL(graph.url).host) faults.push(`Requested ${address}`);
        };
        context.on("request", (request) => checkAddress(request.url()));
        context.on("page", (page) => page.on("websocket", (socket) => checkAddress(socket.url())));
        context.on("weberror", (failure) => faults.push(failure.error().stack ?? failure.error().message));
        context.on("console", (message) => {
          // The browser itself logs each attempt to reach a bridge that a test has stopped.
          const retry = message.text().startsWith("WebSocket connection to");
          if (message.type() === "error" && !retry) faults.push(message.text());
        });
        await use();
        if (testInfo.status !== "passed") await testInfo.attach("robolab", { body: graph.output.slice(-4000) });
        expect(faults).toEqual([]);
      },
      { auto: true },
    ],
  });
}
