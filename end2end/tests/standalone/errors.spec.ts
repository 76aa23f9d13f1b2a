// What a page says when it cannot show what was asked for, or the reader may not do something.

import { listFiles } from "../../support/files.ts";
import { Logvane, runLogvane, scratch } from "../../support/logvane.ts";
import { startShop } from "../../support/shop.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await startShop();
  await server.register("twins", { nodes: ["1", "2"].map((id) => ({ id, name: "Map" })) });
});
test.afterAll(() => server.stop());

test.describe("for a reader of Chinese", () => {
  test.use({ locale: "zh-CN" });

  test("errors are in Chinese", async ({ dashboard, page }) => {
    for (const [path, text] of [
      ["/instances/good?node=nope", "这里没有节点或算子链“nope”。"],
      ["/instances/twins?node=Map", "有多个节点名为“Map”"],
      ["/instances/good?since=yesterday", "“yesterday”不是有效的时间"],
      ["/instances/good?since=2026-03-02&until=2026-03-01", "结束时间必须晚于开始时间。"],
      ["/instances/good?level=loud", "“loud”不是有效的级别"],
      ["/instances/good?tab=compare&with=nope", "没有 ID 为“nope”的实例。"],
      ["/explore?view=patterns&q=(late", "括号没有闭合"],
      ["/explore?node=nope", "这里没有节点或算子链“nope”。"],
      ["/explore?pipeline=nope", "没有名为“nope”的流水线。"],
      ["/problems?pipeline=nope", "没有名为“nope”的流水线。"],
      ["/clusters/nope", "没有名为“nope”的集群。"],
      ["/deploys?limit=999999", "列表最多显示"],
    ] as const) {
      await dashboard.open(server.url + path);
      await expect.soft(page.locator("main"), path).toContainText(text);
      await expect.soft(page.locator("main"), path).not.toContainText(/[a-z]+ [a-z]+ [a-z]+ [a-z]+/);
    }
  });
});

test("the API keeps its kind and its English beside the reason", async () => {
  const reply = await fetch(`${server.url}/api/v1/count?instance=good&node=nope`);
  expect(await reply.json()).toEqual({
    kind: "not_found",
    error: "good has no node or chain `nope`; its nodes are: read, pay, ship",
    reason: "no_such_node",
    subject: "nope",
  });
});

test("a banner says that a paused server does not answer, and the page is fresh afterwards", async ({ dashboard, page }) => {
  await server.register("moving", { cluster: "before" });
  await dashboard.open(`${server.url}/instances/moving`);
  await expect(page.locator(".switcher")).toContainText("before");
  const banner = page.getByRole("alert").filter({ hasText: "The Logvane server does not answer" });
  await server.whilePaused(async () => {
    await expect(banner).toBeVisible();
    await page.waitForTimeout(10_000);
  });
  await expect(banner).toHaveCount(0);
  await server.register("moving", { cluster: "after" });
  await expect(page.locator(".switcher")).toContainText("after");
});

test("a call that is never answered is given up and made again", async ({ dashboard, page }) => {
  await page.clock.install();
  let calls = 0;
  await page.route("**/call/problems", (route) => (++calls > 1 ? route.fallback() : undefined));
  await dashboard.open(`${server.url}/problems?pipeline=shop`);
  await expect(async () => {
    await page.clock.fastForward(5000);
    await expect(page.locator(".problem")).toHaveCount(1, { timeout: 500 });
  }).toPass({ timeout: 20_000 });
});

test("a viewer sees a cluster's files, and is not offered to pull them", async ({ dashboard, page }) => {
  const data = scratch();
  const printed = await runLogvane("token", "create", "reader", "--role", "viewer", "--data", data);
  const guarded = await Logvane.start("tokens", "serve", "--require-token", "--data", data);
  try {
    await page.setExtraHTTPHeaders({ authorization: `Bearer ${printed.match(/lv_\S+/)?.[0]}` });
    await listFiles(page);
    await dashboard.open(`${guarded.url}/clusters/east`);
    await expect(page.locator(".file button:disabled")).toHaveCount(4);
    await expect(page.locator(".lead")).toContainText("Only operators can pull");
  } finally {
    await page.close();
    await guarded.stop();
  }
});
