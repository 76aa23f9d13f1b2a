// Keeping one's place among instances, nodes and lines.

import { type Logvane, send } from "../../support/logvane.ts";
import { keyed, startShop } from "../../support/shop.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await startShop();
});
test.afterAll(() => server.stop());

const named = (names: string[]) => names.map((name, at) => ({ id: `${at + 1}`, name }));

test("a node stays selected in an instance whose ids are shifted", async ({ dashboard, page }) => {
  await server.register("risk-1", { pipeline: "risk", cluster: "old", nodes: named(["parse", "score", "decide"]) });
  await server.register("risk-2", { pipeline: "risk", cluster: "new", nodes: named(["parse", "enrich", "score"]) });
  await dashboard.open(`${server.url}/instances/risk-1`);
  await dashboard.select(dashboard.node("score"));
  await dashboard.choose("old", /^new/);
  await expect(page).toHaveURL(/risk-2\?node=3$/);
  await expect(dashboard.scope).toHaveText("score");

  await dashboard.select(dashboard.node("enrich"));
  await dashboard.choose("new", /^old/);
  await expect(dashboard.scope).toHaveText("Whole instance");
});

test("Ctrl+K takes several words, and leads on to the instances that it leaves out", async ({ dashboard, page }) => {
  for (const cluster of ["a", "b", "c", "d", "e", "f", "south"]) {
    await server.register(`run-${cluster.charCodeAt(0)}`, { pipeline: "orders", cluster });
  }
  await dashboard.open(`${server.url}/explore`);
  await page.keyboard.press("Control+k");
  const box = page.getByRole("dialog").getByRole("combobox");
  await box.fill("orders south");
  await expect(page.getByRole("option")).toHaveText([/^orders\s*south/]);
  await box.fill("orders");
  await expect(page.getByRole("option")).toHaveCount(6);
  await page.getByRole("option", { name: "Show more instances (2)" }).click();
  await expect(page.locator(".instance")).toHaveCount(7);
});

test("120 nodes in a row open at their start, large enough to read", async ({ dashboard, page }) => {
  const nodes = named(Array.from({ length: 120 }, (_, at) => `step ${at + 1}`));
  await server.register("row", { nodes, edges: nodes.slice(1).map(({ id }, at) => ({ from: `${at + 1}`, to: id })) });
  await dashboard.open(`${server.url}/instances/row`);
  const first = dashboard.node("step 1");
  await expect.poll(async () => (await first.boundingBox())?.height).toBeGreaterThan(24);
  await expect(first).toBeInViewport({ ratio: 0.99 });
  await page.getByRole("button", { name: "Fit the whole graph" }).click();
  await expect(dashboard.node("step 120")).toBeInViewport();
});

test("a long line wraps between words, and inside a word only if that is longer than a row", async ({ dashboard, page }) => {
  const time = Date.parse("2026-03-01T10:00:00Z");
  const words = Array.from({ length: 12 }, (_, at) => `unbreakable${"x".repeat(at)}`);
  await send(server.url, [keyed("wraps.1", time, "INFO", words.join(" ")), keyed("wraps.1", time + 1, "INFO", "y".repeat(200))]);
  await expect.poll(() => server.count({ instance: "wraps" })).toBe(2);
  await dashboard.open(`${server.url}/instances/wraps`);
  await expect(dashboard.rows).toHaveCount(2);
  const rowsOfEachWord = await page.locator(".headline").evaluateAll((headlines) =>
    headlines.map((headline) => {
      const text = [...headline.childNodes].find((node) => node instanceof Text && node.length > 1) as Text;
      return [...text.data.matchAll(/\S+/g)].map((word) => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length;
      });
    }),
  );
  expect(rowsOfEachWord[0]).toEqual(words.map(() => 1));
  expect(rowsOfEachWord[1]?.[0]).toBeGreaterThan(1);
});

test("the histogram's readout has the dates of what is dragged over", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/instances/good?since=2026-02-25&until=2026-03-05`);
  await expect(page.locator(".axis time")).toHaveCount(2);
  const plot = (await page.locator(".plot").boundingBox()) ?? { x: 0, y: 0, width: 0 };
  await page.mouse.move(plot.x + plot.width * 0.3, plot.y + 20);
  await page.mouse.down();
  await page.mouse.move(plot.x + plot.width * 0.8, plot.y + 20);
  await expect(page.locator(".axis .clip")).toHaveText(/^2026-02-27 [\d:]{8} – 2026-03-03 [\d:]{8} · 3,009 lines/);
});

test("a line dated a year ahead is named below the histogram, and does not set its scale", async ({ dashboard, page }) => {
  const time = Date.parse("2026-03-01T10:00:00Z");
  await send(server.url, Array.from({ length: 600 }, (_, at) => keyed("ahead.1", time + at * 1000, "INFO", `tick ${at}`)));
  await send(server.url, [keyed("ahead.1", time + 365 * 86_400_000, "INFO", "from a wrong clock")]);
  await expect.poll(() => server.count({ instance: "ahead" })).toBe(601);
  await dashboard.open(`${server.url}/instances/ahead`);
  await expect(page.locator(".axis .clip")).toHaveText(/^5 s a bar/);
  await expect(page.locator(".outliers")).toContainText("1 line dated 2027-03-01 18:00:00");
  await expect(dashboard.rows.last()).toContainText("from a wrong clock");
});
