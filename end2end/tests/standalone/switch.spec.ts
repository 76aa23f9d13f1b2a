// The debug switch's controls, over the demo's recording and its stand-ins for the jar.

import { Logvane } from "../../support/logvane.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await Logvane.start("demo", "demo");
});
test.afterAll(() => server.stop());

test.beforeEach(async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/?find=orders`);
  await page.getByRole("row", { name: "north" }).filter({ hasText: "Running" }).first().getByRole("link").click();
  await expect(dashboard.rows.first()).toBeAttached();
});

test("a node's toggle is on while the whole instance's switch is, and ends it", async ({ dashboard, page }) => {
  const toggle = page.getByRole("switch", { name: "Debug" });
  await toggle.click();
  await expect(page.locator(".debug-strip")).toContainText("Applied on");
  await dashboard.select(dashboard.node("parse"));
  await expect(toggle).toBeChecked();
  await toggle.click();
  await expect(page.locator(".debug-strip")).toHaveCount(0);
});

test("the options keep a switch's length, and one that cannot work is never green", async ({ dashboard, page }) => {
  const strip = page.locator(".debug-strip");
  const submit = async (fill: () => Promise<unknown>) => {
    await page.getByRole("button", { name: "Debug options" }).click();
    await fill();
    await page.locator(".debug-options").getByRole("button").click();
  };
  await dashboard.select(dashboard.node("parse"));
  await submit(() => page.getByRole("combobox", { name: "For" }).selectOption("240m"));
  await expect(strip).toContainText(/DEBUG.*(4:00|3:59):\d\d left/);
  await submit(() => page.locator(".debug-options").getByRole("combobox", { name: "Level" }).selectOption("TRACE"));
  await expect(strip).toContainText(/TRACE.*(4:00|3:59):\d\d left/);

  await submit(() => page.getByRole("textbox", { name: "Subtask" }).fill("99"));
  await expect(page.getByRole("alert")).toContainText("Subtasks here are numbered from 0 to");
  await submit(() => page.getByRole("textbox", { name: "Logger prefix" }).fill("com.nowhere"));
  await expect(strip).toContainText("No recent line here is from a logger whose full name starts with com.nowhere");
  await expect(strip).not.toContainText("Applied");
});
