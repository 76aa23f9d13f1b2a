// Following while lines flood in.

import { type Logvane, send } from "../../support/logvane.ts";
import { keyed, startShop } from "../../support/shop.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await startShop();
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
