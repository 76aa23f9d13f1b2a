// Finding lines, and going on from one.

import { readFileSync } from "node:fs";

import type { Logvane } from "../../support/logvane.ts";
import { dropped, startShop } from "../../support/shop.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await startShop();
});
test.afterAll(() => server.stop());

test("dragging across the histogram zooms, and Back undoes it", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/instances/good?node=read`);
  await expect(page.locator(".count")).toHaveText("1,000 lines");
  await expect(page.locator(".axis time")).toHaveCount(2);
  const plot = (await page.locator(".plot").boundingBox()) ?? { x: 0, y: 0, width: 0 };
  await page.mouse.move(plot.x + plot.width * 0.205, plot.y + 20);
  await page.mouse.down();
  await page.mouse.move(plot.x + plot.width * 0.295, plot.y + 20);
  await page.mouse.up();
  await expect(page.locator(".count")).toHaveText("100 lines");
  await expect(dashboard.rows.last()).toContainText("Read A-0299");
  await page.goBack();
  await expect(page.locator(".count")).toHaveText("1,000 lines");
});

test("a field and then its value are completed", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/instances/good?node=pay`);
  await page.keyboard.press("/");
  await page.keyboard.type("-log");
  await expect(page.getByRole("option")).toHaveText(["logger:"]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("option")).toHaveText([/com.shop.Step\s*999/, /com.shop.Retry\s*11/]);
  await page.keyboard.type("ste");
  await expect(page.getByRole("option")).toHaveCount(1);
  await page.getByRole("option").click();
  await expect(dashboard.searchBox).toHaveValue("-logger:com.shop.Step");
  await expect(page.locator(".count")).toHaveText("11 lines");
});

test("hits are marked, also where they are deep in a stack trace", async ({ dashboard }) => {
  await dashboard.open(`${server.url}/instances/bad?q=${encodeURIComponent("/a-0\\d50/ BANK -cash has:stack")}`);
  await expect(dashboard.rows.first().locator("mark")).toHaveText(["bank", "A-0050"]);
  await dashboard.search("Bank.java");
  await expect(dashboard.rows.first().locator(".hit")).toHaveText("at com.shop.Bank.call(Bank.java:9)");
  await dashboard.rows.last().click();
  await expect(dashboard.rows.locator("pre mark")).toHaveText(["Bank.java"]);
});

test("a line's details format its JSON, and include or exclude a field's value", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/instances/good?node=read&q=A-0998+OR+A-0999`);
  await dashboard.rows.last().click();
  expect(await page.locator(".json pre").textContent()).toBe(JSON.stringify({ id: "A-0999", items: [1, 2] }, null, 2));
  const thread = page.locator(".details dl > div", { hasText: "thread" });
  await thread.getByRole("link", { name: "Without lines with this value" }).click();
  await expect(dashboard.searchBox).toHaveValue("(A-0998 OR A-0999) -thread:worker-1");
  await expect(page.locator(".headline")).toHaveText([/A-0998/]);
  await page.goBack();
  await dashboard.rows.last().click();
  await thread.getByRole("link", { name: "Only lines with this value" }).click();
  await expect(page.locator(".headline")).toHaveText([/A-0999/]);
});

test("the lines around a record are read without the search, and a link opens there", async ({ dashboard, page, context }) => {
  const current = page.locator(".row[aria-current]");
  const around = (offset: number) =>
    current.evaluate((row, by) => {
      const rows = [...(row.parentElement?.children ?? [])];
      return rows[rows.indexOf(row) + by]?.querySelector(".headline")?.textContent?.slice(0, 11);
    }, offset);
  for (const [scope, before, after] of [
    ["Subtask", "Paid A-0418", "Paid A-0422"],
    ["Process", "Read A-0420", "Read A-0421"],
    ["Instance", "Read A-0420", "Read A-0421"],
  ]) {
    await dashboard.open(`${server.url}/instances/good?q=dropping`);
    await dashboard.rows.click();
    await page.locator(".leads").getByRole("link", { name: scope }).click();
    await expect(dashboard.searchBox).toHaveValue("");
    await expect(current).toBeInViewport({ ratio: 0.9 });
    await expect.poll(async () => [await around(-1), await around(1)]).toEqual([before, after]);
  }

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await current.click();
  await page.getByRole("button", { name: "Copy link" }).click();
  await dashboard.open(await page.evaluate(() => navigator.clipboard.readText()));
  await expect(current).toHaveText(/Dropping A-0420/);
  await expect(current).toBeInViewport({ ratio: 0.9 });
  await expect(dashboard.scope).toHaveText("pay");
  await page.keyboard.press("End");
  await expect(page.getByText("Paid A-0999")).toBeInViewport();
  await expect(page).not.toHaveURL(/line=/);
  await expect(dashboard.live).toHaveText("Live");

  await dashboard.open(`${server.url}/instances/good?line=1772359300500-0000000000000000-0`);
  await expect(page.getByText("That line is not among these")).toBeVisible();
  await expect(page.getByText("Shipped A-0100")).toBeInViewport();
});

test("an id that is selected in a line lights up the nodes that it passed", async ({ dashboard, page }) => {
  const lit = () => dashboard.graph.locator('.node[data-hit="true"] > .label');
  await dashboard.open(`${server.url}/instances/good?node=read&until=2026-03-01T10:07:01Z`);
  const headline = dashboard.rows.last().locator(".headline");
  await expect(headline).toContainText(dropped);
  const { x = 0, y = 0, width = 0 } = (await headline.boundingBox()) ?? {};
  const letter = width / (await headline.innerText()).length;
  // Only the digits, as a double click would take.
  await page.mouse.move(x + 7 * letter, y + 9);
  await page.mouse.down();
  await page.mouse.move(x + 11 * letter, y + 9);
  await page.mouse.up();
  await page.getByRole("link", { name: `Find on the graph ${dropped}` }).click();
  await expect(dashboard.searchBox).toHaveValue(`whole:${dropped}`);
  await expect(lit()).toHaveText(["read", "pay"]);
  await expect(dashboard.node("pay").locator(".badge")).toHaveText(["1", "last"]);
  await expect(page.locator(".found")).toHaveText("Found: 2 lines · the last in pay");

  // The graph stays lit while one node is read, and an opened line offers its ids too.
  await dashboard.select(dashboard.node("ship"));
  await expect(lit()).toHaveText(["read", "pay"]);
  await dashboard.search("");
  await dashboard.rows.last().click();
  await page.locator(".leads").getByRole("link", { name: "A-0999" }).click();
  await expect(lit()).toHaveText(["read", "pay", "ship"]);
});

test("a long search shows results as they come, and can be stopped and taken up again", async ({ dashboard, page }) => {
  // Stands in for a store so large that each step reaches back only 100 seconds.
  let allowed = 2;
  await page.route("**/call/logs-once-stored", async (route) => {
    await expect.poll(() => allowed).toBeGreaterThan(0);
    allowed -= 1;
    const reply = (await (await route.fetch()).json()) as { Ok: { records: { id: string; time: string }[] } };
    const [newest, ...older] = reply.Ok.records;
    const searched = { to: newest?.time, percent: 100 - older.length * 10 };
    const step = { records: [newest], next: newest?.id, searched };
    await route.fulfill({ json: older.length ? { Ok: step } : reply }).catch(() => undefined);
  });
  await page.routeWebSocket(/tail$/, () => undefined);
  await dashboard.open(`${server.url}/instances/good?q=retry`);
  await expect(page.locator(".headline")).toHaveText(["Retry 800", "Retry 900"]);
  await expect(page.getByRole("progressbar")).toHaveAttribute("value", "20");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.locator(".panel .banner")).toHaveText(/Stopped.*Searched as far as 2026-03-01 18:13:20/);
  allowed = Infinity;
  await page.getByRole("button", { name: "Go on" }).click();
  await expect(page.locator(".count")).toHaveText("10 lines");
  await expect(dashboard.rows).toHaveCount(10);
  await expect(page.locator(".panel .banner")).toHaveCount(0);
});

test("wrapping and UTC are switched, and stay so", async ({ dashboard, page }) => {
  const height = async () => (await dashboard.rows.last().boundingBox())?.height;
  await dashboard.open(`${server.url}/instances/good?node=ship`);
  await expect(dashboard.rows.last()).toContainText("18:16:39.003");
  expect(await height()).toBeGreaterThan(30);
  await page.getByRole("button", { name: "View and export" }).click();
  await page.getByRole("button", { name: "Wrap long lines" }).click();
  await expect.poll(height).toBe(22);
  await page.getByRole("button", { name: "Times in UTC" }).click();
  await expect(dashboard.rows.last()).toContainText("10:16:39.003");

  await dashboard.reload();
  await expect(dashboard.rows.last()).toContainText("10:16:39.003");
  expect(await height()).toBe(22);
  await page.getByRole("button", { name: "Any time" }).click();
  await page.getByLabel("From", { exact: true }).fill("2026-03-01T10:16");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.locator(".count")).toHaveText("40 lines");
});

test("what the panel selects is exported as text or JSON lines", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/instances/good?node=pay&q=${encodeURIComponent('-"a & b"')}&level=warn`);
  const exported = async (item: string) => {
    const [download] = await Promise.all([page.waitForEvent("download"), dashboard.choose("View and export", item)]);
    return [download.suggestedFilename(), ...readFileSync(await download.path(), "utf8").trimEnd().split("\n")];
  };
  const [name, first, ...rest] = await exported("Export as text");
  expect([name, first, rest.length]).toEqual(["logvane-good-2.log", "2026-03-01 18:00:00.001+08:00 WARN  [pay #0] Retry  Retry 0", 10]);
  expect(JSON.parse((await exported("Export as JSON lines")).at(-1) ?? "")).toMatchObject({ message: "Retry 900" });
});
