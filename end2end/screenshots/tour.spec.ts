// Writes every page in both themes and languages, and at three widths, to test-results/, for whoever changes one to look at.

import { Logvane } from "../support/logvane.ts";
import { test } from "../support/test.ts";
import { tour } from "../support/tour.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await Logvane.start("demo", "demo");
});
test.afterAll(() => server.stop());

for (const colorScheme of ["light", "dark"] as const) {
  for (const locale of ["en-US", "zh-CN"]) {
    test.describe(() => {
      test.use({ colorScheme, locale });
      test(`${colorScheme} ${locale}`, async ({ dashboard, page }, { project }) => {
        for await (const name of tour(server, dashboard, page)) {
          await page.waitForTimeout(400);
          await page.screenshot({ path: `${project.outputDir}/tour/${name}-${colorScheme}-${locale}.png` });
        }
      });
    });
  }
}

for (const [width, height] of [
  [390, 844],
  [1920, 1080],
] as const) {
  test(`${width} pixels wide`, async ({ dashboard, page }, { project }) => {
    await page.setViewportSize({ width, height });
    for await (const name of tour(server, dashboard, page)) {
      await page.waitForTimeout(400);
      await page.screenshot({ path: `${project.outputDir}/tour/${name}-${width}.png` });
    }
  });
}
