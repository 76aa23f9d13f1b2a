// What holds on every page, on a server that has nothing in it.

import { basePath, Logvane, scratch } from "../../support/logvane.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await Logvane.start("empty", "serve", "--data", scratch());
});
test.afterAll(() => server.stop());

test("a first run says how to connect something, and stays under the base path", async ({
  dashboard,
  page,
}) => {
  const paths: string[] = [];
  page.on("request", (request) => paths.push(new URL(request.url()).pathname));
  await dashboard.open(server.url);
  await expect(page.locator(".command code")).toContainText(["--flink", "--kafka", "import"]);
  await page.getByRole("link", { name: "Open Explore" }).click();
  await expect(page.getByText("No lines are stored yet")).toBeVisible();
  expect(paths.filter((path) => !path.startsWith(basePath))).toEqual([]);
});

test("pages have a strict policy, and files are compressed and cached", async ({ request }) => {
  const [first, second] = [await request.get(server.url), await request.get(server.url)];
  const policy = first.headers()["content-security-policy"];
  expect(policy).toMatch(
    /^default-src 'none'; script-src 'nonce-[^']+' 'wasm-unsafe-eval';.*frame-ancestors 'none'/,
  );
  expect(policy).not.toMatch(/unsafe-inline|\*|https?:/);
  expect(second.headers()["content-security-policy"]).not.toBe(policy);

  const wasm = new URL(/[^"]+\.wasm/.exec(await first.text())?.[0] ?? "", server.url).href;
  for (const encoding of ["br", "gzip"]) {
    const reply = await request.get(wasm, { headers: { "accept-encoding": encoding } });
    expect(reply.headers()).toMatchObject({
      "content-encoding": encoding,
      "content-type": "application/wasm",
    });
    expect(reply.headers()["cache-control"]).toContain("immutable");
    expect((await reply.body()).subarray(1, 4).toString()).toBe("asm");
  }
});

test("a banner names the worst trouble with ingest, and goes when it is over", async ({ dashboard, page }) => {
  let trouble = {};
  await page.route("**/call/overview", async (route) => {
    const reply = (await (await route.fetch()).json()) as { Ok: object };
    await route.fulfill({ json: { Ok: { ...reply.Ok, ...trouble } } });
  });
  await dashboard.open(server.url);
  for (const [more, text] of [
    [{ missed_records: 21 }, "Kafka deleted 21 lines"],
    [{ ingest_behind: 1200 }, "Waiting to be stored: 1,200 lines"],
    [{ store_problem: "no gateway answers" }, "no gateway answers"],
  ] as const) {
    trouble = { ...trouble, ...more };
    await expect(page.locator(".banner")).toHaveText([new RegExp(text)]);
  }
  trouble = {};
  await expect(page.locator(".banner")).toHaveCount(0);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a wrong address is a 404 with a way home", async ({ dashboard, page, consoleErrors }) => {
  for (const [path, heading] of [
    ["/nowhere", "There is no such page"],
    ["/instances/nothing", "There is no such instance"],
  ]) {
    await dashboard.open(server.url + path);
    await expect(page.getByRole("heading", { name: heading })).toBeVisible();
    expect(consoleErrors.splice(0)).toEqual([expect.stringContaining("404")]);
    await page.getByRole("link", { name: "Go to Pipelines" }).click();
    await expect(page.getByRole("heading", { name: "Pipelines" })).toBeVisible();
  }
});

test.describe("for a reader of Chinese whose system is dark", () => {
  test.use({ locale: "zh-CN", colorScheme: "dark" });

  test("the language follows the browser until it is chosen", async ({ dashboard, page }) => {
    await dashboard.open(`${server.url}/explore?q=(late`);
    await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
    await expect(page.getByRole("alert")).toContainText("括号没有闭合");
    await page.getByRole("button", { name: "English" }).click();
    await expect(page.getByRole("alert")).toContainText("This bracket is never closed");
    await dashboard.open(server.url);
    await expect(page).toHaveTitle("Pipelines · Logvane");
  });

  test("the theme follows the system until it is chosen, and then comes with the page", async ({
    dashboard,
    page,
  }) => {
    await dashboard.open(server.url);
    await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
    await page.getByRole("button", { name: "切换浅色 / 深色" }).click();
    await expect(page.locator("html")).toHaveCSS("color-scheme", "light");
    expect(await (await page.reload())?.text()).toContain('data-theme="light"');
  });
});
