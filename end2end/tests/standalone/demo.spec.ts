// Pipelines and graphs, over the demo's recording.

import type { Page } from "@playwright/test";

import type { Dashboard } from "../../support/dashboard.ts";
import { Logvane } from "../../support/logvane.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await Logvane.start("demo", "demo");
});
test.afterAll(() => server.stop());

async function openOrders(dashboard: Dashboard, page: Page): Promise<void> {
  await dashboard.open(server.url);
  await page.getByRole("searchbox").fill("orders");
  await expect(page.locator("tbody th")).toHaveText(["orders"]);
  await page.getByRole("row", { name: "east" }).getByRole("link").click();
  await expect(dashboard.rows.first()).toBeAttached();
}

test("lists pipelines and clusters, and says that it is a recording", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/?pipelines=1&instances=1`);
  await expect(page.getByText("This is a recording.")).toBeVisible();
  await expect(page.locator(".cluster strong")).toHaveText(["east", "north", "south", "west"]);
  await expect(page.locator(".instance")).toHaveCount(1);
  await page.getByRole("link", { name: "Show more pipelines" }).click();
  await page.getByRole("link", { name: "Show more instances" }).first().click();
  await expect(page.locator("tbody th")).toContainText(["city-revenue", "orders", "pricing", "risk-scoring"]);
  await expect(page.locator("tbody", { hasText: "orders" }).locator(".instance")).toHaveCount(5);

  const lines = page.locator(".instance", { hasText: "risk-east-1" }).locator(".number").first();
  await expect(lines).not.toHaveText(await lines.innerText());
});

test("the graph pans, zooms and fits, and a drag selects nothing", async ({ dashboard, page }) => {
  await openOrders(dashboard, page);
  const node = dashboard.node("match-payment");
  const box = async () => (await node.locator(".frame").boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
  const fitted = await box();

  await node.locator(".label").hover();
  await page.mouse.down();
  await page.mouse.move(fitted.x + fitted.width / 2 - 120, fitted.y + fitted.height / 2, { steps: 4 });
  await page.mouse.up();
  expect(fitted.x - (await box()).x).toBeCloseTo(120, -1);
  await expect(dashboard.scope).toHaveText("Whole instance");

  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await box()).width).toBeGreaterThan(fitted.width * 1.3);
  const zoomed = await box();
  await page.getByRole("button", { name: "Zoom out" }).click();
  expect((await box()).width).toBeLessThan(zoomed.width);
  await page.getByRole("button", { name: "Fit the whole graph" }).click();
  expect(await box()).toEqual(fitted);
});

test("a node is selected from the keyboard, and stays selected in the twin instance", async ({
  dashboard,
  page,
}) => {
  await openOrders(dashboard, page);
  await expect(dashboard.graph.locator(".badge.warning").first()).toBeVisible();
  await dashboard.node("parse").press("Enter");
  await expect(dashboard.scope).toHaveText("parse");
  await expect(page.getByText("these are the lines of its chain")).toBeVisible();

  await dashboard.choose("All subtasks", "Subtask 1");
  await dashboard.choose("east", /^west/);
  await expect(page).toHaveTitle("orders · west · Logvane");
  await expect(dashboard.node("parse")).toHaveAttribute("aria-pressed", "true");
  await expect(dashboard.rows.first()).toBeAttached();
  expect(new Set(await dashboard.rows.locator(".subtask").allTextContents())).toEqual(new Set(["1"]));

  await page.keyboard.press("Escape");
  await expect(dashboard.scope).toHaveText("Whole instance");
  await page.goBack();
  await page.goBack();
  await expect(page).toHaveTitle("orders · east · Logvane");
  await expect(dashboard.scope).toHaveText("parse");
});

test("a graph that changes is redrawn where the reader left it", async ({ dashboard, page }) => {
  const nodes = [{ id: "a" }, { id: "b" }];
  await server.register("growing", { nodes, edges: [{ from: "a", to: "b" }] });
  await dashboard.open(`${server.url}/instances/growing`);
  await page.getByRole("button", { name: "Zoom in" }).click();
  const view = await dashboard.graph.getAttribute("viewBox");

  await server.register("growing", { nodes: [...nodes, { id: "c" }], edges: [{ from: "a", to: "b" }] });
  await dashboard.select(dashboard.node("c"));
  await expect(dashboard.scope).toHaveText("c");
  expect(await dashboard.graph.getAttribute("viewBox")).toBe(view);
});

test("the divider stays where it was dragged", async ({ dashboard, page }) => {
  await openOrders(dashboard, page);
  const top = async () => (await page.getByRole("separator").boundingBox())?.y;
  await page.getByRole("separator").hover();
  await page.mouse.down();
  await page.mouse.move(640, 500);
  await page.mouse.up();
  await dashboard.reload();
  expect(await top()).toBeCloseTo(496, -1);
});

test("a node's lines from every instance say so where some are its chain's", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/explore?pipeline=orders&node=parse`);
  await expect(dashboard.live).toHaveText("Live");
  const newest = await dashboard.rows.last().getAttribute("data-id");
  await expect(dashboard.rows.last()).not.toHaveAttribute("data-id", newest ?? "");
  await expect(page.getByText("these are the lines of its chain")).toBeVisible();
});
