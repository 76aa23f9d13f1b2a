// Writes the README's picture.

import { join } from "node:path";

import { Logvane, repository } from "../support/logvane.ts";
import { expect, test } from "../support/test.ts";

test.use({ viewport: { width: 1440, height: 860 }, deviceScaleFactor: 1.5, timezoneId: "UTC" });

test("the instance page", async ({ dashboard, page }) => {
  const server = await Logvane.start("demo", "demo");
  try {
    await dashboard.open(`${server.url}/?find=orders`);
    await page.getByRole("row", { name: "east" }).getByRole("link").click();
    await dashboard.select(dashboard.graph.locator('.chain[aria-label^="match-payment"]'));
    await expect(dashboard.rows.locator(".cause").last()).toBeInViewport({ timeout: 90_000 });
    await expect(dashboard.live).toHaveText("Live");
    await expect(page.locator(".count")).not.toBeEmpty();
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(repository, "docs/images/instance.png") });
  } finally {
    await server.stop();
  }
});
