// The jar on real Flink, through the API: north (1.20) posts straight to Logvane, south (2.x) uses Kafka.

import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { expect, test } from "@playwright/test";

import { Logvane, repository, scratch } from "../../support/logvane.ts";
import { setting } from "../../support/stack.ts";

const clusters = ["north", "south"] as const;
type Cluster = (typeof clusters)[number];

interface Node {
  id: string;
  name: string;
  description?: string;
}

interface Line {
  time: string;
  node?: string;
  process?: string;
  message: string;
}

const labels = {
  truth: [
    ...["source", "lambda", "first", "second", "left", "below-left", "right", "pool", "stdout", "timers"],
    ...["after-timers", "window", "legacy", "legacy-left", "legacy-right", "fetcher"],
  ],
  "truth-sql": ["calc-a", "calc-b"],
};

// A job restarts now and then, and takes a few seconds over it.
const eventually = expect.configure({ timeout: 60_000 });
const often = { intervals: [200] };

let server: Logvane;
const submitted: string[] = [];

const flinkUrl = (cluster: Cluster) => setting(`LOGVANE_TEST_FLINK_${cluster.toUpperCase()}`);

async function stack(...args: string[]): Promise<string> {
  return (await promisify(execFile)(join(repository, "end2end/stack/stack.sh"), args)).stdout.trim();
}

async function submit(cluster: Cluster, name: string): Promise<string> {
  const job = await stack("submit", cluster, name);
  submitted.push(`${flinkUrl(cluster)}/jobs/${job}`);
  return job;
}

function exampleJobs(cluster: Cluster, name: string): string[] {
  const text = readFileSync(join(setting("LOGVANE_STACK_DIR"), "jobs.json"), "utf8");
  const jobs = JSON.parse(text) as { cluster: string; name: string; job: string }[];
  return jobs.filter((job) => job.cluster === cluster && job.name === name).map(({ job }) => job);
}

async function api<T>(path: string, init?: RequestInit): Promise<T> {
  const reply = await fetch(`${server.url}/api/v1/${path}`, init);
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${path}: ${text}`);
  return JSON.parse(text || "null") as T;
}

/** Waits for the graph to have it. */
async function findNode(instance: string, wanted: (node: Node) => boolean): Promise<string> {
  let found: Node[] = [];
  await expect(async () => {
    const { nodes } = (await api<{ graph: { nodes: Node[] } }>(`instances/${instance}`)).graph;
    found = nodes.filter(wanted);
    expect(found, `among ${JSON.stringify(nodes)}`).toHaveLength(1);
  }).toPass({ ...often, timeout: 20_000 });
  return found[0]?.id ?? "";
}

const labelled = (label: string) => (node: Node) => (node.description ?? node.name).includes(`<${label}>`);
const named = (name: string) => (node: Node) => node.name === name;

async function lines(instance: string, q: string, filter: Record<string, string> = {}): Promise<Line[]> {
  const all: Line[] = [];
  const query = new URLSearchParams({ instance, q, order: "asc", limit: "1000", ...filter });
  for (;;) {
    const page = await api<{ records: Line[]; next: string | null }>(`logs?${query}`);
    all.push(...page.records);
    if (!page.next) return all;
    query.set("cursor", page.next);
  }
}

const debugLines = (instance: string, since: number) =>
  lines(instance, "level:debug", { since: new Date(since).toISOString() });

/** Switches a node on while `use` runs, and gives it the moment of asking. */
async function switched(
  instance: string,
  node: string,
  use: (asked: number) => Promise<void>,
): Promise<void> {
  const asked = Date.now();
  const headers = { "content-type": "application/json" };
  await api("debug", { method: "PUT", headers, body: JSON.stringify({ instance, node }) });
  try {
    await use(asked);
  } finally {
    await api(`debug?${new URLSearchParams({ instance, node })}`, { method: "DELETE" });
  }
}

async function expectDebugOnlyOn(
  instance: string,
  node: string,
  since: number,
  text: RegExp,
): Promise<Line[]> {
  await eventually.poll(async () => (await debugLines(instance, since)).length, often).toBeGreaterThan(1);
  const found = await debugLines(instance, since);
  expect(found.filter((line) => line.node !== node || !text.test(line.message))).toEqual([]);
  return found;
}

/** The messages in the TaskManagers' own files that start like this. */
function inFiles(cluster: Cluster, start: string, from: number, until: number): string[] {
  const logs = join(setting("LOGVANE_STACK_DIR"), "logs");
  const line = new RegExp(`^(\\S+) (\\S+),(\\d+) INFO .*? - (${start}.*)$`, "gm");
  return readdirSync(logs)
    .filter((name) => name.startsWith(`${cluster}-taskmanager`))
    .flatMap((name) => [...readFileSync(join(logs, name, `${name}.log`), "utf8").matchAll(line)])
    .map(([, day, clock, millis, text = ""]) => ({ time: Date.parse(`${day}T${clock}.${millis}Z`), text }))
    .filter(({ time }) => time >= from && time < until)
    .map(({ text }) => text);
}

test.beforeAll(async () => {
  const flink = clusters.flatMap((cluster) => ["--flink", `${cluster}=${flinkUrl(cluster)}`]);
  const kafka = ["--kafka", setting("LOGVANE_TEST_KAFKA"), "--topic", "flink-logs"];
  // The jar looks for Logvane on this slot's port.
  server = await Logvane.start(
    "kafka",
    "serve",
    ...flink,
    ...kafka,
    "--data",
    scratch(),
    "--timezone",
    "UTC",
  );
});
test.afterEach(() => Promise.all(submitted.splice(0).map((job) => fetch(job, { method: "PATCH" }))));
test.afterAll(() => server.stop());

for (const cluster of clusters) {
  test(`${cluster}: lines are on the operator that wrote them, and one of them can be switched`, async () => {
    const start = Date.now();
    const jobs = { truth: await submit(cluster, "truth"), "truth-sql": await submit(cluster, "truth-sql") };
    await findNode(jobs["truth-sql"], labelled("calc-b"));
    await eventually
      .poll(() => inFiles(cluster, "truth <calc-b>", start, Infinity).length, often)
      .toBeGreaterThan(30);

    const until = Date.now() - 200;
    const written = inFiles(cluster, "truth <", start, until);
    const stored = async (job: string) =>
      (await lines(job, '"truth <" -"<main>"', { until: new Date(until).toISOString() })).map((line) => ({
        label: /<(.*?)>/.exec(line.message)?.[1] ?? "",
        node: line.node,
      }));
    const total = async () => (await Promise.all(Object.values(jobs).map(stored))).flat().length;
    await eventually.poll(total, often).toBe(written.length);

    let right = 0;
    for (const name of ["truth", "truth-sql"] as const) {
      const found = await stored(jobs[name]);
      for (const label of labels[name]) {
        const node = await findNode(jobs[name], labelled(label));
        const placed = found.filter((line) => line.label === label && line.node !== undefined);
        expect(new Set(placed.map((line) => line.node)), label).toEqual(new Set([node]));
        right += placed.length;
      }
    }
    expect(right / written.length).toBeGreaterThanOrEqual(0.99);
    expect(await lines(jobs.truth, '"truth <main>"', { node: "0" })).toHaveLength(2);

    const sibling = await findNode(jobs.truth, labelled("right"));
    await switched(jobs.truth, sibling, async (asked) => {
      const [first] = await expectDebugOnlyOn(jobs.truth, sibling, start, /^detail <right>/);
      expect(Date.parse(first?.time ?? "") - asked).toBeLessThan(1000);
    });
    const off = Date.now() + 1000;
    await sleep(1000);
    const later = () => lines(jobs.truth, '"truth <right>"', { since: new Date(off + 300).toISOString() });
    await eventually.poll(async () => (await later()).length, often).toBeGreaterThan(0);
    expect(await debugLines(jobs.truth, off)).toEqual([]);
  });

  test(`${cluster}: an Aviator node prints while it is switched on, and its neighbour does not`, async () => {
    const [job = ""] = exampleJobs(cluster, "pricing");
    const node = await findNode(job, named("shipping"));
    await switched(job, node, async (asked) => {
      await expectDebugOnlyOn(job, node, asked, /^Shipping for B-\d+ costs \d+$/);
    });
  });
}

test("a node of the job that sets where itself can be switched", async () => {
  const node = await findNode("risk-south-1", (node) => node.id === "10");
  await switched("risk-south-1", node, async (asked) => {
    await expectDebugOnlyOn("risk-south-1", node, asked, /^Model input .* node=10 /);
  });
});

for (const cluster of clusters) {
  test(`${cluster}: a pulled file fills the holes that the jar left, and repeats no line`, async () => {
    const name = `${cluster}-taskmanager-1`;
    const file = readFileSync(join(setting("LOGVANE_STACK_DIR"), "logs", name, `${name}.log`), "utf8");
    const written = [...file.matchAll(/^(\S+) ([\d:]+),(\d{3}) .* - (Booked order .*)\n/gm)]
      .map(([, day, clock, millis, message]) => `${day}T${clock}.${millis}Z ${message}`);
    expect(written.length).toBeGreaterThan(10);

    const pull = `clusters/${cluster}/processes/${name}/files/${name}.log/pull`;
    await api(pull, { method: "POST" });
    await eventually.poll(async () => (await api<{ state: { is: string } }>(pull)).state.is, often).toBe("done");
    const expectEachOnce = async (lines: string[]) => {
      const since = lines.toSorted()[0]?.split(" ")[0];
      const { records } = await api<{ records: Line[] }>(`logs?q="Booked order"&order=asc&limit=10000&since=${since}`);
      const stored = records.filter(({ time, message }) => lines.includes(`${time} ${message}`));
      expect(stored.map(({ time, message }) => `${time} ${message}`).sort()).toEqual(lines.toSorted());
      return stored;
    };
    // The jar sent its first lines to the servers of earlier tests.
    await expectEachOnce(written.slice(0, 1000));
    const newest = await expectEachOnce(written.slice(-1000));
    expect(newest.some((line) => line.process === name), "some came from the jar").toBe(true);
  });
}

test("a switch leaves the twin alone, and holds on TaskManagers that replace killed ones", async () => {
  const [job = "", twin = ""] = exampleJobs("north", "orders");
  const node = await findNode(job, named("parse"));
  await findNode(twin, named("parse"));
  await switched(job, node, async (asked) => {
    const before = await expectDebugOnlyOn(job, node, asked, /^Split /);

    await stack("kill-taskmanager", "north");
    const killed = Date.now();
    await stack("start-taskmanager", "north");
    const after = await expectDebugOnlyOn(job, node, killed, /^Split /);
    expect(before.map((line) => line.process)).not.toContain(after[0]?.process);
    expect(await debugLines(twin, asked)).toEqual([]);

    const isEverywhere = async () => {
      const [only] = await api<{ applied: number; needed: number }[]>(`debug?instance=${job}`);
      return only !== undefined && only.needed > 0 && only.applied === only.needed;
    };
    await eventually.poll(isEverywhere, often).toBe(true);
  });
});

for (const cluster of clusters) {
  test(`${cluster}: with Kafka and Logvane unreachable a job keeps its pace, and its file is whole`, async () => {
    const log = readFileSync(await stack("outage", cluster), "utf8");
    const [, records, took, planned] = /Logged (\d+) records in (\d+) ms; planned (\d+) ms/.exec(log) ?? [];
    expect(Number(took)).toBeLessThan(Number(planned) * 1.25);
    expect(new Set(log.match(/ - Record \d+ /g)).size).toBe(Number(records));
  });
}
