import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const OWN_COMMAND = fileURLToPath(new URL("../../.venv/bin/robolab", import.meta.url));
const ROBOLAB = process.env.ROBOLAB ?? (existsSync(OWN_COMMAND) ? OWN_COMMAND : "robolab");
const START_TIMEOUT_MS = 120_000;
// Higher domains would put DDS's ports among the ephemeral ones.
const DOMAINS = { first: 215, count: 18, claimPort: 21_000 };

async function listen(port: number): Promise<Server> {
  const server = createServer().listen(port, "127.0.0.1").unref();
  await once(server, "listening");
  return server;
}

/** A ROS domain that no other run of these tests has, for as long as the returned server listens. */
async function claimDomain(): Promise<[number, Server]> {
  for (let domain = DOMAINS.first; domain < DOMAINS.first + DOMAINS.count; domain++) {
    const claim = await listen(DOMAINS.claimPort + domain).catch(() => undefined);
    if (claim) return [domain, claim];
  }
  throw new Error("Every ROS domain set aside for the page's tests is in use.");
}

/** `robolab ARGS...` on a ROS domain, a port and a data folder of its own. */
export class Graph {
  readonly folder = mkdtempSync(join(tmpdir(), "robolab-page-"));
  url = "";
  output = "";
  #process: ChildProcess | undefined;
  #claim: Server | undefined;

  async start(args: readonly string[], environment: Record<string, string> = {}): Promise<void> {
    const probe = await listen(0);
    const { port } = probe.address() as AddressInfo;
    await once(probe.close(), "close");
    const [domain, claim] = await claimDomain();
    this.#claim = claim;
    this.url = `http://127.0.0.1:${port}`;
    // A developer's own API key must never be spent by a test.
    const inherited = Object.entries(process.env).filter(([name]) => !/^(ANTHROPIC|CLAUDE)/.test(name));
    const own = { ROS_DOMAIN_ID: `${domain}`, ROBOLAB_DATA_DIR: this.folder, XDG_CONFIG_HOME: this.folder };
    const env = { ...Object.fromEntries(inherited), ...own, ...environment };
    const child = spawn(ROBOLAB, [...args, "--port", `${port}`, "--no-browser"], { env });
    this.#process = child;
    await once(child, "spawn");
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (this.output += String(text)));
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (!(await fetch(this.url).catch(() => undefined))?.ok) {
      if (child.exitCode !== null || Date.now() > deadline) throw new Error(`No page was served:\n${this.output}`);
      await sleep(100);
    }
  }

  /** Send a signal to one of this graph's own nodes. */
  signalNode(node: string, signal: NodeJS.Signals = "SIGKILL"): void {
    const pid = this.#process?.pid;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
    const child = children.find((id) => readFileSync(`/proc/${id}/cmdline`, "utf8").split("\0").includes(node));
    if (!child) throw new Error(`The graph has no process for ${node}.`);
    process.kill(Number(child), signal);
  }

  async stop(): Promise<void> {
    if (this.#process?.kill("SIGTERM")) await once(this.#process, "exit");
    this.#claim?.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
