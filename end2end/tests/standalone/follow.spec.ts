// Following: floods, records that grow, lines from the future, and ranges that move on.

import { appendFileSync } from "node:fs";
import { join } from "node:path";

import { type Logvane, scratch, send } from "../../support/logvane.ts";
import { keyed, startShop } from "../../support/shop.ts";
import { expect, test } from "../../support/test.ts";

const collected = scratch();
let server: Logvane;

test.beforeAll(async () => {
  server = await startShop("--collect", collected);
});
test.afterAll(() => server.stop());

test("a flood is counted, bounded in the page, and all there on scrolling back", async ({ dashboard, page }) => {
  const start = Date.now() - 60_000;
  const texts = Array.from({ length: 4000 }, (_, number) => `flood ${number}`);
  const log = (from: number, to: number) =>
    send(server.url, texts.slice(from, to).map((text, at) => keyed("flood.1", start + from + at, "INFO", text)));
  await log(0, 1);
  await page.setViewportSize({ width: 1280, height: 1400 });
  await dashboard.open(`${server.url}/instances/flood`);
  await expect(dashboard.live).toHaveText("Live");
  await log(1, 4000);
  await expect(page.getByText("flood 3999")).toBeInViewport();
  await expect(page.locator(".panel .banner")).toContainText("Skipped so far: 3,399 lines");
  expect(await dashboard.rows.count()).toBeLessThan(100);
  expect(await dashboard.scrollThrough("up")).toEqual(texts);
});

test("a stack trace that is written after its line joins that row", async ({ dashboard }) => {
  const file = join(collected, "tm.log");
  appendFileSync(file, keyed("late.1", Date.now(), "ERROR", "Cannot pay"));
  await expect.poll(() => server.count({ instance: "late" })).toBe(1);
  await dashboard.open(`${server.url}/instances/late`);
  await expect(dashboard.live).toHaveText("Live");
  appendFileSync(file, "java.io.IOException: refused\n\tat com.shop.Bank.call(Bank.java:9)\n");
  await expect(dashboard.rows).toHaveText([/Cannot pay.*IOException: refused/s]);
});

test("new lines arrive in view after one that is dated a year ahead", async ({ dashboard, page }) => {
  const log = (from: number, to: number) =>
    send(server.url, Array.from({ length: to - from }, (_, at) => keyed("ahead.1", Date.now(), "INFO", `line ${from + at}.`)));
  await send(server.url, [keyed("ahead.1", Date.now() + 365 * 86_400_000, "INFO", "from next year")]);
  await log(0, 300);
  await dashboard.open(`${server.url}/instances/ahead`);
  await expect(dashboard.live).toHaveText("Live");
  for (const [from, to] of [[300, 301], [301, 1500], [1500, 1501]] as const) {
    await log(from, to);
    await expect(page.getByText(`line ${to - 1}.`)).toBeInViewport();
  }
});

test("rows leave the last minutes as they leave the count", async ({ dashboard, page }) => {
  const [span, now] = [5 * 60_000, Date.now()];
  await send(server.url, [keyed("moving.1", now - span + 25_000, "INFO", "leaves"), keyed("moving.1", now, "INFO", "stays")]);
  await dashboard.open(`${server.url}/instances/moving?since=5m`);
  await expect(dashboard.rows).toHaveText([/leaves/, /stays/]);
  await expect(dashboard.rows).toHaveText([/stays/], { timeout: 60_000 });
  await expect(page.locator(".status-bar .count")).toHaveText("1 line");
});
