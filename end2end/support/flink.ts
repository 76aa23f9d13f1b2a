// Deploys the example jobs through Flink's REST API, as a platform does.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { Logvane, scratch } from "./logvane.ts";
import { setting, stack } from "./stack.ts";

export const brokenJob = "dev.logvane.examples.broken.BrokenJob";

/** An id that no earlier test has used. */
export const newRun = (name: string) => `${name}-${Date.now().toString(36)}`;

export class Flink {
  constructor(
    readonly name: string,
    readonly version: string,
  ) {}

  get url(): string {
    return setting(`LOGVANE_TEST_FLINK_${this.name.toUpperCase()}`);
  }

  async ask<Reply>(path: string, body?: object): Promise<Reply> {
    const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    return (await (await fetch(`${this.url}/${path}`, body && post)).json()) as Reply;
  }

  /** Runs the broken job, and returns Flink's reply. */
  deploy(args: string[], request: object = {}, endpoint = "run"): Promise<{ jobid?: string; errors?: string[] }> {
    const jar = readFileSync(join(setting("LOGVANE_STACK_DIR"), this.name, "jar"), "utf8").trim();
    return this.ask(`jars/${jar}/${endpoint}`, { entryClass: brokenJob, programArgsList: args, ...request });
  }

  deployAs(run: string, fault: string, request: object = {}): ReturnType<Flink["deploy"]> {
    return this.deploy([fault], { flinkConfiguration: { "logvane.run": run }, ...request });
  }

  async cancel(job: string | undefined): Promise<void> {
    await fetch(`${this.url}/jobs/${job}`, { method: "PATCH" });
  }

  /** The ids of the running jobs of this name, oldest first. */
  async running(name: string): Promise<string[]> {
    type Job = { jid: string; name: string; "start-time": number; "end-time": number };
    const { jobs } = await this.ask<{ jobs: Job[] }>("jobs/overview");
    const running = jobs.filter((job) => job.name === name && job["end-time"] < 0);
    return running.sort((a, b) => a["start-time"] - b["start-time"]).map((job) => job.jid);
  }

  /** Tries until it works, since the job may be restarting. */
  async savepoint(job: string | undefined): Promise<string> {
    type Progress = { status: { id: string }; operation?: { location?: string } };
    const savepoints = `jobs/${job}/savepoints`;
    let location = "";
    await expect(async () => {
      const begun = await this.ask<{ "request-id": string }>(savepoints, { "target-directory": scratch() });
      const progress = () => this.ask<Progress>(`${savepoints}/${begun["request-id"]}`);
      await expect.poll(async () => (await progress()).status.id).toBe("COMPLETED");
      location = (await progress()).operation?.location ?? "";
      expect(location).not.toBe("");
    }).toPass({ timeout: 60_000 });
    return location;
  }

  async paths(): Promise<{ home: string; jar: string }> {
    const [home = "", jar = ""] = (await stack("paths", this.name)).split("\n");
    return { home, jar };
  }
}

export const withoutJar = [new Flink("east", "1.20"), new Flink("west", "2.x")] as const;
export const withJar = [new Flink("north", "1.20"), new Flink("south", "2.x")] as const;

/** The first is at the address where the jar looks for Logvane. */
export function serveAllClusters(store = ["--data", scratch()], slot: "kafka" | "second" = "kafka"): Promise<Logvane> {
  const clusters = [...withoutJar, ...withJar].flatMap(({ name, url }) => ["--flink", `${name}=${url}`]);
  const kafka = ["--kafka", setting("LOGVANE_TEST_KAFKA"), "--topic", "_log_flink", "--topic", "flink-logs"];
  return Logvane.start(slot, "serve", ...clusters, ...kafka, ...store, "--timezone", "UTC");
}
