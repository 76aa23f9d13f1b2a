// Every page on a phone, as when an alert's link is opened on one, and every menu at any width.

import { listFiles } from "../../support/files.ts";
import { layoutFaults } from "../../support/layout.ts";
import { Logvane, runLogvane, scratch } from "../../support/logvane.ts";
import { expect, test } from "../../support/test.ts";
import { tour } from "../../support/tour.ts";

let demo: Logvane;

test.beforeAll(async () => {
  demo = await Logvane.start("demo", "demo");
});
test.afterAll(() => demo.stop());
test.use({ viewport: { width: 390, height: 844 } });

for (const locale of ["en-US", "zh-CN"]) {
  test.describe(`in ${locale}`, () => {
    test.use({ locale });

    test("no page overflows 390 pixels or squeezes its text", async ({ dashboard, page }) => {
      test.slow();
      for await (const name of tour(demo, dashboard, page)) expect.soft(await layoutFaults(page), name).toEqual([]);
    });

    test("nor do signing in, a first run and a cluster's files", async ({ dashboard, page, consoleErrors }) => {
      const data = scratch();
      const printed = await runLogvane("token", "create", "someone-with-a-long-name", "--role", "operator", "--data", data);
      const server = await Logvane.start("tokens", "serve", "--require-token", "--data", data);
      try {
        await page.goto(server.url);
        expect(consoleErrors.splice(0)).toEqual([expect.stringContaining("401")]);
        expect.soft(await layoutFaults(page), "sign-in").toEqual([]);
        await page.locator("#token").fill(printed.match(/lv_\S+/)?.[0] ?? "");
        await page.keyboard.press("Enter");
        await dashboard.started();

        await listFiles(page);
        for (const [path, shows] of [
          ["/", ".first-run"],
          ["/deploys", ".empty"],
          ["/setup", ".no-clusters"],
          ["/clusters/east", ".pull"],
        ] as const) {
          await dashboard.open(server.url + path);
          await expect(page.locator(shows).first()).toBeVisible();
          expect.soft(await layoutFaults(page), path).toEqual([]);
        }
      } finally {
        await page.close();
        await server.stop();
      }
    });
  });
}

for (const [width, height] of [
  [390, 844],
  [844, 390],
  [1024, 768],
  [1366, 768],
] as const) {
  test(`every menu stays on a screen of ${width} by ${height}`, async ({ dashboard, page }) => {
    await page.setViewportSize({ width, height });
    const filters = "level=warn&since=2026-03-01T10:00:00Z&until=2099-03-02T10:00:00Z";
    const chain = encodeURIComponent("match-payment -> 风控检查 risk-check");
    for (const [path, menus] of [
      [`/instances/orders-north-1?node=${chain}&${filters}`, 7],
      [`/explore?${filters}`, 6],
    ] as const) {
      await dashboard.open(demo.url + path);
      await expect(dashboard.rows.first()).toBeAttached();
      const buttons = await page.locator(".menu > button").all();
      expect(buttons.length).toBeGreaterThanOrEqual(menus);
      for (const button of buttons) {
        await button.click();
        await expect(page.locator(".popover"), `${path}: ${await button.textContent()}`).toBeInViewport({ ratio: 0.99 });
        await page.keyboard.press("Escape");
      }
    }
  });
}
