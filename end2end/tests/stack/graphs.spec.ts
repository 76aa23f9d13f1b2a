// A graph of 300 operators, long SQL names, and a job that only a History Server remembers.

import { serveAllClusters, withJar, withoutJar } from "../../support/flink.ts";
import { Logvane, scratch } from "../../support/logvane.ts";
import { jobId, setting, stack } from "../../support/stack.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await serveAllClusters();
});
test.afterAll(() => server.stop());

test("300 operators start folded, are found by name, and can be read as a table", async ({ dashboard, page }) => {
  const instance = await stack("submit", "north", "wide");
  try {
    await expect.poll(() => server.count({ instance, q: "reached step 290." }), { timeout: 60_000 }).toBeGreaterThan(1);
    await dashboard.open(`${server.url}/instances/${instance}`);
    await expect(dashboard.graph.locator(".chain.closed")).toHaveCount(31);
    await page.getByRole("button", { name: "Find a node" }).click();
    await page.keyboard.type("step 29\n");
    await expect(dashboard.scope).toHaveText("step 29");
    await expect(dashboard.graph.locator('[aria-pressed="true"]')).toHaveAttribute("aria-label", /^step 20 -> /);

    await page.getByRole("button", { name: "Fold chains" }).click();
    await expect(dashboard.graph.locator(".node")).toHaveCount(301);
    await expect(dashboard.node("step 29")).toBeInViewport({ ratio: 1 });
    expect((await dashboard.node("step 29").boundingBox())?.height).toBeGreaterThan(24);

    await page.getByRole("button", { name: "Show as a table" }).click();
    await expect(page.locator(".node-table tbody tr")).toHaveCount(332);
    await dashboard.search('"reached step 170."');
    await expect(page.locator(".node-table tbody tr").first()).toContainText("step 170 -> step 171");
    await page.locator(".node-table").getByRole("link", { name: "step 170", exact: true }).click();
    await expect(dashboard.rows.last()).toContainText("has reached step 170.");
  } finally {
    await withJar[0].cancel(instance);
  }
});

test("a long SQL name is shortened, and is whole on hover", async ({ dashboard }) => {
  await dashboard.open(`${server.url}/instances/${jobId("west", "city-revenue")}?graph=folded`);
  const shortened = dashboard.graph.locator(".chain", { hasText: "…" }).first();
  const name = (await shortened.getAttribute("aria-label")) ?? "";
  await expect(shortened.locator("> .label")).not.toContainText(name);
  await expect(shortened.locator("> title")).toContainText(name);
});

test("a History Server gives the graph and the final state of a job that has ended", async ({ dashboard, page }) => {
  const instance = await stack("submit", "east", "orders", "past", "9");
  await withoutJar[0].cancel(instance);
  await stack("start", "history");
  const history = ["--flink", `past=${setting("LOGVANE_TEST_HISTORY")}`];
  const later = await Logvane.start("second", "serve", ...history, "--data", scratch());
  try {
    await expect.poll(() => later.count({ instance, node: "validate" }), { timeout: 60_000 }).toBe(0);
    await dashboard.open(`${later.url}/instances/${instance}`);
    await expect(page.locator(".switcher")).toContainText("Canceled");
    await expect(dashboard.node("match-payment")).toBeVisible();
    await page.getByRole("link", { name: "Log files", exact: true }).click();
    await expect(page.getByText("A History Server keeps no log files")).toBeVisible();
  } finally {
    await page.close();
    await later.stop();
    await stack("stop", "history");
  }
});
