// The dashboard over the benchmark's workload, on the server at BENCH_URL.

import { setTimeout as sleep } from "node:timers/promises";

import { send } from "../support/logvane.ts";
import { keyed } from "../support/shop.ts";
import { setting } from "../support/stack.ts";
import { expect, test } from "../support/test.ts";
import { longestTask, percentile, report, timeClick, timeLoad } from "./meters.ts";

const url = () => setting("BENCH_URL");

/** Sends ten batches a second to a run of its own. */
async function flood(run: string, perSecond: number, seconds: number): Promise<void> {
  const began = Date.now();
  for (let batch = 0; batch < seconds * 10; batch++) {
    const line = (_: unknown, at: number) =>
      keyed(`${run}.1`, Date.now(), "INFO", `Processed order ${batch}-${at} for user ${at * 7919}, took ${at % 900} ms`);
    await send(url(), Array.from({ length: perSecond / 10 }, line));
    await sleep(Math.max(0, began + (batch + 1) * 100 - Date.now()));
  }
  expect(Date.now() - began, "the flood kept its rate").toBeLessThan(seconds * 1100 + 500);
}

test("a click on a node", async ({ dashboard, page }) => {
  await dashboard.open(`${url()}/instances/run0`);
  await expect(dashboard.rows.first()).toBeAttached();
  const clicks = [];
  for (let node = 1; node <= 12; node++) {
    await sleep(400);
    clicks.push(await timeClick(page, `.node[data-id="${node}"]`, ".row"));
  }
  report({ work: "Click to a node's lines, median", unit: "millis", ours: percentile(clicks, 0.5), limit: 100 });
  report({ work: "Click to a node's lines, worst of 12", unit: "millis", ours: Math.max(...clicks), limit: 100 });
});

test("each feature, with the page's files in the cache", async ({ dashboard, context }) => {
  await dashboard.open(url());
  for (const [work, path, shows] of [
    ["Page: a search of an instance, with the graph lit", "/instances/run0?q=SocketTimeout", ".found"],
    ["Page: an instance's problems", "/instances/run0?tab=problems", ".problem"],
    ["Page: a node's patterns", "/instances/run0?node=1&view=patterns", ".pattern"],
    ["Page: a comparison", "/instances/run0?tab=compare&with=run1", ".change, .compare .empty"],
    ["Page: the pipeline list", "/", "html[data-started] .instance"],
  ] as const) {
    const times = [];
    for (let round = 0; round < 5; round++) {
      const page = await context.newPage();
      times.push(await timeLoad(page, url() + path, [shows]));
      await page.close();
    }
    report({ work, unit: "millis", ours: percentile(times, 0.5) });
  }
});

test("scrolling", async ({ dashboard, page }) => {
  await dashboard.open(`${url()}/instances/run0`);
  await expect(dashboard.live).toHaveText("Live");
  await dashboard.log.hover();
  const newest = await dashboard.rows.last().getAttribute("data-id");
  const ours = await longestTask(page, async () => {
    for (let turn = 0; turn < 400; turn++) await page.mouse.wheel(0, -300);
  });
  expect(await dashboard.rows.last().getAttribute("data-id")).not.toBe(newest);
  report({ work: "Longest task while scrolling", unit: "millis", ours, limit: 50 });
});

test("a tail of 20,000 lines a second", async ({ dashboard, page }) => {
  await flood("flood", 10, 0.1);
  await dashboard.open(`${url()}/instances/flood`);
  await expect(dashboard.live).toHaveText("Live");
  const ours = await longestTask(page, () => flood("flood", 20_000, 10));
  await expect(dashboard.rows.last()).toContainText("order 99-1999 ");
  report({ work: "Longest task in a tail of 20,000 lines a second", unit: "millis", ours, limit: 50 });
});

test("memory while following", async ({ dashboard, page }) => {
  const minutes = Number(process.env.BENCH_FOLLOW_MINUTES ?? 1);
  test.setTimeout((minutes + 3) * 60_000);
  await flood("steady", 10, 0.1);
  await dashboard.open(`${url()}/instances/steady`);
  const session = await page.context().newCDPSession(page);
  const megabytes = async () => {
    await session.send("HeapProfiler.collectGarbage");
    const { usedSize, embedderHeapUsedSize } = await session.send("Runtime.getHeapUsage");
    const wasm = await page.evaluate(async () => {
      const script = document.querySelector<HTMLLinkElement>("link[rel=modulepreload]")?.href ?? "";
      const module = (await import(script)) as { default: () => Promise<{ memory: WebAssembly.Memory }> };
      return (await module.default()).memory.buffer.byteLength;
    });
    return (usedSize + embedderHeapUsedSize + wasm) / 1e6;
  };
  await flood("steady", 500, 20);
  const before = await megabytes();
  await flood("steady", 500, minutes * 60);
  report({ work: "The tab's memory once its window is full", unit: "megabytes", ours: before });
  report({ work: `The same after ${minutes} min at 500 lines a second`, unit: "megabytes", ours: await megabytes(), limit: before * 1.25 });
});
