// The real Kafka, HBase and Flink that `stack/stack.sh` runs, and what Flink's own files say was logged.

import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

import { repository } from "./logvane.ts";

export const clusters = ["east", "west"] as const;
export type Cluster = (typeof clusters)[number];

export function setting(name: string): string {
  const value = process.env[name];
  if (!value)
    throw new Error(`${name} is not set. Run: end2end/stack/stack.sh run npm --prefix end2end test`);
  return value;
}

export function watchFlink(): string[] {
  const address = (cluster: Cluster) => setting(`LOGVANE_TEST_FLINK_${cluster.toUpperCase()}`);
  return clusters.flatMap((cluster) => ["--flink", `${cluster}=${address(cluster)}`]);
}

/** In a table that no earlier run has used. */
export function storeInHbase(): string[] {
  return ["--hbase", setting("LOGVANE_TEST_HBASE"), "--hbase-table", `end2end_${Date.now()}`];
}

/** Returns what it printed. */
export async function stack(...args: string[]): Promise<string> {
  return (await promisify(execFile)(join(repository, "end2end/stack/stack.sh"), args)).stdout.trim();
}

export function jobId(cluster: Cluster, name: string): string {
  const text = readFileSync(join(setting("LOGVANE_STACK_DIR"), "jobs.json"), "utf8");
  const jobs = JSON.parse(text) as { cluster: string; name: string; job: string }[];
  const found = jobs.find((job) => job.cluster === cluster && job.name === name);
  if (!found) throw new Error(`the stack has no job ${name} on ${cluster}`);
  return found.job;
}

export const riskRun = (cluster: Cluster) => `risk-${cluster}-1`;

export const riskGraph = JSON.parse(
  readFileSync(join(repository, "end2end/jobs/risk-scoring.graph.json"), "utf8"),
) as { nodes: { id: string; name: string }[] };

export interface Logged {
  time: number;
  thread: string;
  /** The message's first line. */
  text: string;
}

function matches(cluster: Cluster, suffix: string, line: RegExp): Record<string, string | undefined>[] {
  const logs = join(setting("LOGVANE_STACK_DIR"), "logs");
  return readdirSync(logs)
    .filter((name) => name.startsWith(`${cluster}-`))
    .flatMap((name) => [...readFileSync(join(logs, name, name + suffix), "utf8").matchAll(line)])
    .map((match) => match.groups ?? {});
}

function logged({ time = "", thread = "", text = "" }: Record<string, string | undefined>): Logged {
  return { time: Date.parse(`${time.replace(" ", "T").replace(",", ".")}Z`), thread, text };
}

/** What one node of the `where` job wrote. */
export function loggedByNode(cluster: Cluster, node: string): Logged[] {
  const line =
    /^(?<where>\S+)\.\d+\.\d+ (?<time>\S+ \S+) \[(?<thread>.*?)\] [A-Z]+ +\S+ +L:\d* -(?<text>.*)$/gm;
  const lines = matches(cluster, ".keyed.log", line);
  return lines.filter(({ where }) => where === `${riskRun(cluster)}.${node}`).map(logged);
}

/** What a job wrote in the job-id layout. */
export function loggedByJob(cluster: Cluster, job: string): (Logged & { logger: string })[] {
  const line =
    /^(?<time>\S+ \S+) [A-Z]+ +\[(?<thread>.*?)\] \[(?<id>\w{32})\] (?<logger>\S+) +\[.*?\] - (?<text>.*)$/gm;
  const lines = matches(cluster, ".jobid.log", line).filter(({ id }) => id === job);
  return lines.map((fields) => ({ ...logged(fields), logger: fields.logger ?? "" }));
}

/** A moment by which Flink has written everything to its files. The jobs go on logging after it. */
export function justNow(): string {
  return new Date(Date.now() - 500).toISOString();
}

/** Sorted, because two threads can write one millisecond's lines to the file and to Kafka in different orders. */
export function textsBefore(until: string, lines: Logged[]): string[] {
  return lines
    .filter((line) => line.time < Date.parse(until))
    .map((line) => line.text)
    .sort();
}
