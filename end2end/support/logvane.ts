// Starts and stops the binary under test.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export const repository = resolve(import.meta.dirname, "../..");
export const basePath = "/tools/logvane";

const binary = resolve(repository, process.env.LOGVANE_BIN ?? "target/debug/logvane");
const firstPort = Number(process.env.LOGVANE_STACK_PORT ?? 19000) + 90;
const slots = ["kafka", "flume", "flink", "files", "demo", "empty", "tokens", "viewer", "second", "platform"] as const;
const startMillis = 60_000;

const scratchRoot = mkdtempSync(join(tmpdir(), "logvane-end2end-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new folder that goes when the tests end. */
export function scratch(): string {
  return mkdtempSync(join(scratchRoot, "scratch-"));
}

export async function runLogvane(...args: string[]): Promise<string> {
  return (await promisify(execFile)(binary, args)).stdout;
}

/** Lines in any built-in layout, to the server at `url`. */
export async function send(url: string, lines: string[]): Promise<void> {
  const request = { method: "POST", headers: { "content-type": "text/plain" }, body: lines.join("") };
  const reply = await fetch(`${url}/api/v1/ingest`, request);
  const text = await reply.text();
  if (!reply.ok) throw new Error(`sending lines failed: ${text}`);
}

export function portOf(slot: (typeof slots)[number]): number {
  return firstPort + slots.indexOf(slot);
}

export class Logvane {
  private constructor(
    /** With the base path, and without a slash after it. */
    readonly url: string,
    private readonly child: ChildProcess,
  ) {}

  static async start(slot: (typeof slots)[number], ...args: string[]): Promise<Logvane> {
    const address = `127.0.0.1:${portOf(slot)}`;
    const child = spawn(binary, [...args, "--listen", address, "--base-path", basePath]);
    process.on("exit", () => child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    await once(child, "spawn");

    const server = new Logvane(`http://${address}${basePath}`, child);
    const deadline = Date.now() + startMillis;
    while (!(await fetch(`${server.url}/healthz`).catch(() => undefined))?.ok) {
      if (child.exitCode !== null || Date.now() > deadline) {
        await server.stop();
        throw new Error(`logvane ${args.join(" ")} did not start:\n${output}`);
      }
      await sleep(100);
    }
    return server;
  }

  async stop(): Promise<void> {
    if (this.child.kill()) await once(this.child, "exit");
  }

  /** Meanwhile it takes connections and answers nothing. */
  async whilePaused(work: () => Promise<void>): Promise<void> {
    this.child.kill("SIGSTOP");
    try {
      await work();
    } finally {
      this.child.kill("SIGCONT");
    }
  }

  /** Missing while the instance or the node is not known yet. */
  async count(filter: Record<string, string>): Promise<number | undefined> {
    const reply = await fetch(`${this.url}/api/v1/count?${new URLSearchParams(filter)}`);
    return ((await reply.json()) as { count?: number }).count;
  }

  async register(run: string, registration: object): Promise<void> {
    const reply = await fetch(`${this.url}/api/v1/instances/${run}`, {
      method: "PUT",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(registration),
    });
    if (!reply.ok) throw new Error(`registering ${run} failed: ${await reply.text()}`);
  }
}
