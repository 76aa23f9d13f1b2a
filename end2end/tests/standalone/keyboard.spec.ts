// Everything without a mouse.

import type { Logvane } from "../../support/logvane.ts";
import { startShop } from "../../support/shop.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await startShop();
});
test.afterAll(() => server.stop());

test("from the first page to an error's stack trace and back", async ({ dashboard, page }) => {
  const current = page.locator(".row[aria-current] .headline");
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const jump = async (typed: string, first: RegExp) => {
    await press("Control+k");
    await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
    await page.keyboard.type(typed);
    await expect(page.getByRole("option", { selected: true })).toHaveText(first);
    await press("Enter");
  };
  await dashboard.open(server.url);
  await jump("west", /^shop/);
  await expect(page).toHaveTitle("shop · west · Logvane");
  await jump("shi", /^ship/);
  await expect(dashboard.scope).toHaveText("ship");
  await press("[");
  await expect(dashboard.rows.last()).toContainText("Paid A-0499");

  await press("k", "k");
  await expect(current).toHaveText("Retry 499");
  for (const order of ["A-0450", "A-0250", "A-0050"]) {
    await press("E");
    await expect(current).toHaveText(`No bank for ${order}`);
    await expect(current).toBeInViewport();
  }
  await press("E");
  await expect(page.getByText("No further error that way")).toBeVisible();
  await press("Enter");
  await expect(page.locator(".details pre")).toContainText("Bank.java:9");
  await press("Escape", "w");
  await expect(current).toHaveText("Retry 51");
  await expect(page.locator(".details")).toHaveCount(0);
  await press("ArrowDown");
  await expect(current).toHaveText(/^Paid A-0051/);

  await press("End");
  await expect(page.getByText("Paid A-0499")).toBeInViewport();
  await press("p", "t");
  await expect(page.locator(".pattern").first()).toBeVisible();
  await expect(page.locator(".node-table [aria-current]")).toContainText("pay");
  await press("Escape");
  await expect(dashboard.scope).toHaveText("Whole instance");
});

test("? lists the keys, and they do nothing behind it", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/instances/good?node=pay`);
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Next and previous error");
  await page.keyboard.press("p");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page).toHaveURL(/good\?node=pay$/);
});
