// Clocks in the page, and the way that a figure reaches the benchmark's table.

import { appendFileSync } from "node:fs";

import type { Page } from "@playwright/test";

import { setting } from "../support/stack.ts";

export interface Figure {
  work: string;
  unit: "millis" | "megabytes";
  ours: number;
  /** What Flink's own UI takes, and how many times better Logvane should be. */
  flink?: number;
  times?: number;
  limit?: number;
}

export function report(figure: Figure): void {
  appendFileSync(setting("BENCH_FIGURES"), `${JSON.stringify(figure)}\n`);
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN;
}

/** Milliseconds from the start of the page's load until a frame has shown all of these. */
export async function timeLoad(page: Page, url: string, selectors: string[]): Promise<number> {
  await page.addInitScript((wanted) => {
    const look = () => {
      const isThere = wanted.every((selector) => document.querySelector(selector));
      if (isThere) setTimeout(() => (document.documentElement.dataset.painted = String(performance.now())));
      else requestAnimationFrame(look);
    };
    look();
  }, selectors);
  await page.goto(url, { waitUntil: "commit" });
  return Number(await page.locator("html[data-painted]").getAttribute("data-painted"));
}

/** Milliseconds from a click until a frame has shown something new that `shows` selects. */
export function timeClick(page: Page, target: string, shows: string): Promise<number> {
  return page.evaluate(
    async ([clicked, wanted]) => {
      const before = new Set(document.querySelectorAll(wanted));
      const began = performance.now();
      document.querySelector(clicked)?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
      while (![...document.querySelectorAll(wanted)].some((element) => !before.has(element))) {
        await new Promise(requestAnimationFrame);
      }
      await new Promise((painted) => setTimeout(painted));
      return performance.now() - began;
    },
    [target, shows] as const,
  );
}

/** The longest task of the page's thread during some work, from Chromium's own trace. */
export async function longestTask(page: Page, work: () => Promise<void>): Promise<number> {
  type Event = { name: string; pid: number; tid: number; dur?: number; args?: { name?: string } };
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["toplevel", "__metadata"] });
  await work();
  const { traceEvents } = JSON.parse(String(await browser?.stopTracing())) as { traceEvents: Event[] };
  const thread = ({ pid, tid }: Event) => `${pid} ${tid}`;
  const pages = new Set(traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(thread));
  const tasks = traceEvents.filter((event) => event.name.endsWith("RunTask") && pages.has(thread(event)));
  if (tasks.length === 0) throw new Error("the trace has no task of the page");
  return tasks.reduce((longest, { dur = 0 }) => Math.max(longest, dur / 1000), 0);
}
