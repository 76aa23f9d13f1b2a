// The log panel, over an imported file whose every line is known.

import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { Logvane, runLogvane, scratch } from "../../support/logvane.ts";
import { expect, test } from "../../support/test.ts";

const start = Date.parse("2026-03-01T10:00:00Z");
const markup = '<img src=x onerror="alert(1)"></script><b>bold</b> &amp;';
const trace = [
  "Cannot score order 8841",
  "java.lang.IllegalStateException: no score",
  "\tat com.shop.Risk.score(Risk.java:42)",
  "Caused by: java.net.SocketTimeoutException: Read timed out",
  "\tat java.base/java.net.Socket.read(Socket.java:966)",
].join("\n");

/** More lines than the list holds at once, of several heights. */
const numbered = Array.from(
  { length: 4000 },
  (_, index) => `step ${index}${index % 7 ? "" : " 很长的一行".repeat(25)}`,
);

/** In Flink's stock layout. */
function line(second: number, level: string, message: string): string {
  const time = new Date(start + second * 1000).toISOString().replace("T", " ").replace(".", ",").slice(0, -1);
  return `${time} ${level.padEnd(5)} ${"com.shop.Risk".padEnd(60)} [] - ${message}\n`;
}

let server: Logvane;
const [logs, data] = [scratch(), scratch()];
const importLogs = () => runLogvane("import", logs, "--data", data, "--timezone", "UTC");

test.beforeAll(async () => {
  const level = (index: number) => (index % 1000 === 500 ? "WARN" : "INFO");
  writeFileSync(
    join(logs, "steps.log"),
    numbered.map((text, index) => line(index, level(index), text)).join(""),
  );
  const odd = [
    line(-3, "ERROR", trace),
    line(-2, "INFO", markup),
    line(-1, "INFO", `huge ${"x ".repeat(200_000)}end`),
  ];
  writeFileSync(join(logs, "odd.log"), odd.join(""));
  writeFileSync(
    join(logs, "growing.log"),
    Array.from({ length: 99 }, (_, n) => line(n - 200, "INFO", `tick ${n}`)).join(""),
  );
  await importLogs();
  server = await Logvane.start("files", "serve", "--data", data);
});
test.afterAll(() => server.stop());

test("scrolls both ways through thousands of lines with no gap or repeat", async ({ dashboard, page }) => {
  await page.setViewportSize({ width: 1280, height: 1400 });
  await dashboard.open(`${server.url}/explore?q=step`);
  expect(await dashboard.scrollThrough("up")).toEqual(numbered);
  expect(await dashboard.rows.count()).toBeLessThan(120);
  expect(await dashboard.scrollThrough("down")).toEqual(numbered);
});

test("filters live in the URL, so a reload keeps them and Back undoes them", async ({ dashboard, page }) => {
  const headlines = page.locator(".headline");
  await dashboard.open(`${server.url}/explore`);
  await dashboard.choose("All processes", "steps.log");
  await dashboard.choose("All levels", "WARN and above");
  await expect(headlines).toHaveText([/^step 500/, /^step 1500/, /^step 2500/, /^step 3500/]);
  await dashboard.search("-3500");

  // The browser is in Shanghai, eight hours ahead of the file.
  await page.getByRole("button", { name: "Any time" }).click();
  await page.getByLabel("From", { exact: true }).fill("2026-03-01T18:20");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page).toHaveURL(/process=[^&]*steps\.log&q=-3500&level=warn&since=2026-03-01T10:20:00.000Z$/);

  await dashboard.reload();
  await expect(headlines).toHaveText(["step 1500", "step 2500"]);
  await expect(dashboard.rows.first()).toContainText(/2026-03-01\s*18:25:00\.000/, { useInnerText: true });
  await page.goBack();
  await page.goBack();
  await expect(dashboard.searchBox).toHaveValue("");
  await expect(headlines).toHaveCount(4);

  await dashboard.choose("Any time", "Last 5 minutes");
  await expect(page.getByText("No lines match")).toBeVisible();
  await page.getByRole("link", { name: "Clear filters" }).click();
  await expect(page.locator(".count")).toHaveText("4,000 lines");
});

test("a bad search says what is wrong and where", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/explore`);
  await page.keyboard.press("/");
  await page.keyboard.type("订单 level:loud step\n");
  await expect(page.getByRole("alert")).toContainText("This is not a level");
  await expect(page.locator("mark")).toHaveText(/^(level:)?loud$/);
  await expect(dashboard.rows).toHaveCount(0);
});

test("a stack trace is one row with its deepest cause, and opens into the whole text", async ({
  dashboard,
}) => {
  await dashboard.open(`${server.url}/explore?q=has:stack`);
  await expect(dashboard.rows.locator(".cause")).toHaveText("SocketTimeoutException: Read timed out");
  await expect(dashboard.rows).not.toContainText("Risk.java:42");
  await dashboard.rows.getByRole("button", { name: "Show or hide details" }).click();
  expect(await dashboard.rows.locator("pre").textContent()).toBe(trace);
  await expect(dashboard.rows.locator("dl")).toContainText("com.shop.Risk");
});

test("a huge message is clipped until all of it is asked for", async ({ dashboard }) => {
  await dashboard.open(`${server.url}/explore?q=huge`);
  expect((await dashboard.rows.innerText()).length).toBeLessThan(1000);
  await dashboard.rows.click();
  await expect(dashboard.rows.locator("pre")).toHaveText(/x\s*$/);
  await dashboard.rows.getByRole("button", { name: "Show all 390 KB" }).click();
  await expect(dashboard.rows.locator("pre")).toHaveText(/x end$/);
});

test("markup in logs, names and searches stays text", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/explore?q=onerror`);
  await dashboard.rows.click();
  await expect(dashboard.rows.locator(".headline, pre")).toHaveText([markup, markup]);
  await expect(page.locator("img, b")).toHaveCount(0);

  await server.register("marked-up", { pipeline: markup, nodes: [{ id: "1", name: markup }] });
  await dashboard.open(`${server.url}/instances/marked-up?node=1&q=${encodeURIComponent(markup)}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  await expect(dashboard.scope).toHaveText(markup);
  await expect(dashboard.searchBox).toHaveValue(markup);
  await expect(page.locator("img, b")).toHaveCount(0);
});

test("scrolling up pauses, a pill counts what is new, and End resumes", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/explore?q=tick`);
  await expect(dashboard.live).toHaveText("Live");
  await dashboard.log.hover();
  await page.mouse.wheel(0, -600);
  await expect(dashboard.live).toHaveText("Paused");

  const flood = Array.from({ length: 3500 }, (_, n) => `tick ${n + 99}`);
  appendFileSync(join(logs, "growing.log"), flood.map((text) => line(-100, "INFO", text)).join(""));
  await importLogs();
  await expect(dashboard.pill).toHaveText("3,500 new lines");
  await expect(page.getByText("tick 60", { exact: true })).toBeInViewport();

  await page.keyboard.press("End");
  await expect(page.getByText("tick 3598", { exact: true })).toBeInViewport();
  await expect(dashboard.live).toHaveText("Live");
});

test("lines that the tail skips are announced and filled in from history", async ({ dashboard, page }) => {
  const [gap, after] = [["skip 0", "skip 1", "skip 2"], "skip 3"];
  const write = async (texts: string[], second: number) => {
    appendFileSync(join(logs, "skipped.log"), texts.map((text) => line(second, "INFO", text)).join(""));
    await importLogs();
  };
  // Stands in for a server that this reader has fallen behind.
  await page.routeWebSocket(/\/api\/v1\/tail$/, (route) => {
    route.connectToServer().onMessage((text) => {
      const message = JSON.parse(String(text)) as { records?: { time: string; message: string }[] };
      const skipped = message.records?.findLast((record) => gap.includes(record.message));
      route.send(skipped ? JSON.stringify({ ...message, records: [], skipped_until: skipped.time }) : text);
    });
  });
  await dashboard.open(`${server.url}/explore?q=skip`);
  await expect(dashboard.live).toHaveText("Live");
  await write(gap, -500);
  await expect(page.getByText("The live view fell behind")).toBeVisible();
  await write([after], -400);
  await expect(page.locator(".headline")).toHaveText([...gap, after]);
});
