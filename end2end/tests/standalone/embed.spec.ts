// An instance in a frame of a platform's own page.

import { createServer } from "node:http";

import { type Logvane, portOf } from "../../support/logvane.ts";
import { startShop } from "../../support/shop.ts";
import { expect, test } from "../../support/test.ts";

const [allowed, stranger] = ["localhost", "127.0.0.1"].map((host) => `http://${host}:${portOf("platform")}`);
let server: Logvane;

// Its page frames the same path of Logvane.
const platform = createServer((request, reply) => {
  const frame = `<iframe src="${server.url}${request.url}" width="1200" height="640"></iframe>`;
  reply.setHeader("content-type", "text/html").end(`<link rel="icon" href="data:,">${frame}`);
});

test.beforeAll(async () => {
  server = await startShop("--embed-origin", `${allowed}/`);
  platform.listen(portOf("platform"), "127.0.0.1");
});
test.afterAll(async () => {
  platform.close();
  await server.stop();
});

test("a configured origin frames an instance and a deploy, and other pages open beside it", async ({ page, context }) => {
  const frame = page.frameLocator("iframe");
  await page.goto(`${allowed}/embed/instances/good?node=pay&lang=zh&theme=dark`);
  await expect(frame.locator(".row").last()).toContainText("Paid A-0999");
  await expect(frame.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(frame.locator(".top-bar")).toHaveCount(0);

  const [opened] = await Promise.all([context.waitForEvent("page"), frame.getByRole("link", { name: "shop" }).click()]);
  await expect(opened).toHaveURL(`${server.url}/?find=shop`);
  await frame.getByRole("link", { name: "部署" }).click();
  await expect(frame.locator(".deploy h1")).toHaveText("good");
  expect(page.frames()[1]?.url()).toBe(`${server.url}/embed/deploys/good`);
});

test("no other origin may, and no other page can be framed", async ({ page, consoleErrors }) => {
  for (const url of [`${stranger}/embed/instances/good`, `${allowed}/instances/good`, `${allowed}/embed/setup`]) {
    await page.goto(url);
    await expect.poll(() => consoleErrors.join()).toContain("frame-ancestors");
    await expect(page.frameLocator("iframe").locator(".app")).toHaveCount(0);
    consoleErrors.length = 0;
  }
});
