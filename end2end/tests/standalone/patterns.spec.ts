// Patterns, and one instance beside another.

import { type Logvane, send } from "../../support/logvane.ts";
import { keyed, startShop } from "../../support/shop.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await startShop();
});
test.afterAll(() => server.stop());

test("a node's lines are grouped, and a pattern is hidden or isolated with a click", async ({ dashboard, page }) => {
  const patterns = page.locator(".pattern");
  await dashboard.open(`${server.url}/instances/good?node=pay`);
  await page.getByRole("button", { name: "Patterns" }).click();
  await expect(patterns.locator(".wording")).toHaveText(["Paid # by *", "Retry #", "Dropping #"]);
  await expect(patterns.locator("strong")).toHaveText(["999", "10", "1"]);
  await expect(patterns.last().locator(".sparkline path")).toHaveAttribute("d", "M52 24v-24");

  await patterns.first().getByRole("link", { name: "Hide these lines" }).click();
  await expect(patterns.locator(".wording")).toHaveText(["Retry #", "Dropping #"]);
  await patterns.first().locator(".wording").click();
  await expect(page.locator(".count")).toHaveText("10 lines");
  await expect(page.getByText("Retry 900")).toBeVisible();
});

test("a comparison lists what is new and what is more frequent, and leads to those lines", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/instances/bad`);
  await page.getByRole("link", { name: "Compare" }).click();
  await expect(page.locator(".changes tbody th")).toHaveText(["pay", "ship"]);
  await expect(page.locator(".change")).toHaveText(
    [/New\s*Problem\s*IOException: refused\s*3\s*–/, /New\s*ERROR\s*No bank for #\s*3\s*–/, /More\s*WARN\s*Retry #\s*496\s*10/, /Gone\s*INFO\s*Shipped # and sealed/],
  );
  await expect(page.getByText("Alike in both: read")).toBeVisible();
  await page.locator(".change").nth(2).getByRole("link", { name: "10" }).click();
  await expect(page).toHaveTitle("shop · east · Logvane");
  await expect(dashboard.scope).toHaveText("pay");
  await expect(page.locator(".count")).toHaveText("10 lines");
});

test("one node is read across all of a pipeline's instances", async ({ dashboard }) => {
  await dashboard.open(`${server.url}/instances/good?node=2&q=dropping`);
  await dashboard.choose("east", "This node in every instance");
  await expect(dashboard.scope).toHaveText("shop › pay");
  await expect(dashboard.rows).toHaveCount(2);
  expect((await dashboard.rows.locator(".origin").allInnerTexts()).sort()).toEqual(["east good", "west bad"]);
  await expect(dashboard.searchBox).toHaveValue("dropping");
});

test("a comparison says when one side has no lines", async ({ dashboard, page }) => {
  await server.register("silent", {});
  await dashboard.open(`${server.url}/instances/good?tab=compare&with=silent`);
  await expect(page.getByText("silent has no lines")).toBeVisible();
});

const noon = Date.parse("2026-03-02T12:00:00Z");

test("hiding 60 long patterns leaves the errors, and does not light the graph", async ({ dashboard, page }) => {
  const text = (step: number) => `It ${"says much ".repeat(20)}${"!".repeat(step)}`;
  const chatter = Array.from({ length: 120 }, (_, number) => keyed("noisy.1", noon + number, "INFO", text(number % 60)));
  await send(server.url, [...chatter, keyed("noisy.1", noon, "ERROR", text(0))]);
  const patterns = page.locator(".pattern");
  await dashboard.open(`${server.url}/instances/noisy?view=patterns`);
  for (let left = 61; left > 1; left -= 1) {
    await expect(patterns).toHaveCount(left);
    await patterns.first().getByRole("link", { name: "Hide these lines" }).click();
  }
  await dashboard.reload();
  await expect(patterns.locator(".level")).toHaveText(["ERROR"]);
  await expect(page.locator(".count")).toHaveText("1 line");
  await expect(page.locator(".found")).toHaveCount(0);
});

test("a comparison starts with a deploy that ran, and calls nothing the same unseen", async ({ dashboard, page }) => {
  await send(server.url, [keyed("unbuilt.0", noon, "ERROR", "No such class"), keyed("lonely.1", noon + 1000, "INFO", "Up")]);
  for (const run of ["unbuilt", "lonely", "awaited", "queued"]) await server.register(run, { pipeline: "mill" });
  await dashboard.open(`${server.url}/instances/lonely?tab=compare`);
  await expect(page.getByText("No other instance of this pipeline has run")).toBeVisible();
  await dashboard.open(`${server.url}/instances/awaited?tab=compare&with=queued`);
  await expect(page.getByText("These cannot be compared in full")).toBeVisible();
});
