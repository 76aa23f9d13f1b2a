// The debug switch and the Setup page, on clusters that have the jar.

import type { Page } from "@playwright/test";

import { serveAllClusters, withJar } from "../../support/flink.ts";
import type { Logvane } from "../../support/logvane.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  server = await serveAllClusters();
});
test.afterAll(() => server.stop());

const toggle = (page: Page) => page.getByRole("switch", { name: "Debug" });

/** The job goes on logging, and nothing that it logs from now on is DEBUG. */
async function expectDebugToStop(instance: string) {
  // The jar has a second to obey.
  const since = new Date(Date.now() + 1500).toISOString();
  await expect.poll(() => server.count({ instance, since, level: "info" }), { timeout: 60_000 }).toBeGreaterThan(2);
  expect(await server.count({ instance, since, q: "level:debug" })).toBe(0);
}

async function runningJob(flink: (typeof withJar)[number], name: string): Promise<string> {
  const [instance = ""] = await flink.running(name);
  await expect.poll(() => server.count({ instance }), { timeout: 60_000 }).toBeGreaterThan(0);
  return instance;
}

for (const flink of withJar) {
  test(`${flink.version}: one operator's DEBUG lines come and go, and no other's`, async ({ dashboard, page }) => {
    const [instance, since] = [await runningJob(flink, "orders"), new Date().toISOString()];
    await dashboard.open(`${server.url}/instances/${instance}?since=${since}`);
    await dashboard.select(dashboard.node("parse"));
    await toggle(page).click();
    await expect(page.locator(".debug-strip")).toContainText(/\d:\d\d left.*Applied on (\d) of \1 TaskManager/);
    await expect(dashboard.graph.locator(".debug-mark")).toHaveCount(1);
    await expect(dashboard.node("parse").locator(".debug-mark")).toHaveText("DEBUG");
    await expect(page.locator(".row.debug").nth(2)).toContainText("characters into the fields");

    await toggle(page).click();
    await expect(toggle(page)).not.toBeChecked();
    await expect(dashboard.graph.locator(".debug-mark")).toHaveCount(0);
    await expectDebugToStop(instance);
    // Its neighbours use the same logger, and its twins the same class.
    expect(await server.count({ instance, since, q: 'level:debug -"characters into the fields"' })).toBe(0);
    const own = await server.count({ instance, node: "parse", since, q: "level:debug" });
    expect(await server.count({ since, q: "logger:dev.logvane.examples.steps" })).toBe(own);

    await page.getByRole("link", { name: "Timeline" }).click();
    await expect(page.locator(".timeline .switch")).toContainText(["switched off: parse", "DEBUG switched on: parse"]);
  });

  test(`${flink.version}: an Aviator node's prints obey a switch that runs out`, async ({ dashboard, page }) => {
    const [instance, since] = [await runningJob(flink, "pricing"), new Date().toISOString()];
    await dashboard.open(`${server.url}/instances/${instance}?since=${since}`);
    await dashboard.select(dashboard.node("discount"));
    // The menu's shortest time is a minute.
    await page.route("**/call/switch-on", (route) =>
      route.continue({ postData: route.request().postData()?.replace('"for":"1m"', '"for":"8s"') }),
    );
    await page.getByRole("button", { name: "Debug options" }).click();
    await page.getByRole("combobox", { name: "For" }).selectOption("1m");
    await page.getByRole("button", { name: "Switch on" }).click();
    await expect(toggle(page)).toBeChecked();
    await expect(page.locator(".row.debug", { hasText: "of tier" }).first()).toBeVisible();

    await expect(toggle(page)).not.toBeChecked();
    await expectDebugToStop(instance);
    expect(await server.count({ instance, since, q: '"Shipping for"' })).toBe(0);
  });
}

test("Setup says how each cluster is connected, and leads to its settings", async ({ dashboard, page }) => {
  await dashboard.open(`${server.url}/setup`);
  const check = (name: string) => page.locator(".check", { has: page.getByRole("heading", { name }) });
  await expect(check("north")).toContainText(/Flink 1\.20.*delay.*On 2 of 2 TaskManagers/);
  await expect(check("south")).toContainText(/Flink 2\..*On 1 of 1 TaskManagers.*All is set up/);
  await expect(check("east")).toContainText(/Not installed.*Add the jar/);

  await check("east").getByRole("link", { name: "Show the settings" }).click();
  await expect(page.locator(".recipe")).toContainText("logvane.cluster: 'east'");
  await expect(page.locator(".recipe")).toContainText(`logvane.url: '${server.url}'`);
  await page.getByRole("link", { name: "Kubernetes" }).click();
  await expect(page.locator(".recipe")).toContainText("conf/log4j-console.properties");
});
