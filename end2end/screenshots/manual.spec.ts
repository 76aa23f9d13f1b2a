// Writes the pictures of the README and the manual.

import { join } from "node:path";

import type { Page } from "@playwright/test";

import { Logvane, repository } from "../support/logvane.ts";
import { expect, test } from "../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await Logvane.start("demo", "demo");
});
test.afterAll(() => server.stop());
test.use({ viewport: { width: 1440, height: 860 }, deviceScaleFactor: 1.5, timezoneId: "UTC" });

async function save(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(repository, `docs/images/${name}.png`) });
}

test("the instance page", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/instances/orders-north-1`);
  await dashboard.select(dashboard.node("风控检查 risk-check"));
  await expect(dashboard.rows.locator(".cause").last()).toBeInViewport({ timeout: 90_000 });
  await expect(dashboard.live).toHaveText("Live");
  await expect(page.locator(".count")).not.toBeEmpty();
  await save(page, "instance");
});

test.describe(() => {
  test.use({ viewport: { width: 1280, height: 720 }, deviceScaleFactor: 1 });

  for (const [name, query, shows] of [
    ["patterns", "node=match-payment&view=patterns", ".pattern"],
    ["compare", "tab=compare&with=orders-south-1", ".change"],
  ] as const) {
    test(name, async ({ dashboard, page }) => {
      await dashboard.open(`${server.url}/instances/orders-north-1?${query}`);
      await expect(page.locator(shows).first()).toBeVisible();
      await save(page, name);
    });
  }
});
