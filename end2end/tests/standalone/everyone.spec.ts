// Every page, for any reader and on a small screen.

import { AxeBuilder } from "@axe-core/playwright";

import { Logvane } from "../../support/logvane.ts";
import { expect, test } from "../../support/test.ts";
import { tour } from "../../support/tour.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await Logvane.start("demo", "demo");
});
test.afterAll(() => server.stop());

for (const [colorScheme, locale] of [
  ["light", "en-US"],
  ["dark", "zh-CN"],
] as const) {
  test.describe(`${colorScheme}, in ${locale}`, () => {
    test.use({ colorScheme, locale, contextOptions: { reducedMotion: "reduce" } });

    test("no page has an axe violation or overflows 1280 by 720", async ({ dashboard, page }) => {
      test.slow();
      for await (const name of tour(server, dashboard, page)) {
        const { violations } = await new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).setLegacyMode().analyze();
        const found = violations.flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id} at ${node.target.join()}: ${node.failureSummary}`));
        expect.soft(found, name).toEqual([]);
        const [overflow, toolbar] = await page.locator(".content").evaluate((content) => [
          content.scrollWidth - content.clientWidth,
          content.querySelector(".toolbar")?.clientHeight ?? 0,
        ]);
        expect.soft(overflow, name).toBe(0);
        expect.soft(toolbar, `${name}: the toolbar is one row`).toBeLessThan(50);
      }
    });
  });
}
