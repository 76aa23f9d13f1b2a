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
  expect(page.frames()[1]?.url()).toBe(`${server.url}/embed/deploys/good?lang=zh&theme=dark`);
});

test("the lines around a line keep the language and the theme, and Back returns to the line", async ({ dashboard, page }) => {
  const current = page.locator(".row[aria-current]");
  await dashboard.open(`${server.url}/embed/instances/good?q=retry&lang=zh&theme=dark`);
  await page.getByText("Retry 700", { exact: true }).click();
  await page.locator(".leads").getByRole("link", { name: "同一实例" }).click();
  await expect(dashboard.searchBox).toHaveValue("");
  await dashboard.reload();
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");

  await page.goBack();
  await expect(dashboard.searchBox).toHaveValue("retry");
  await expect(current).toContainText("Retry 700");
  await expect(current).toBeInViewport();
});

test("no other origin may, and no other page can be framed", async ({ page, consoleErrors }) => {
  for (const url of [`${stranger}/embed/instances/good`, `${allowed}/instances/good`, `${allowed}/embed/setup`]) {
    await page.goto(url);
    await expect.poll(() => consoleErrors.join()).toContain("frame-ancestors");
    await expect(page.frameLocator("iframe").locator(".app")).toHaveCount(0);
    consoleErrors.length = 0;
  }
});
