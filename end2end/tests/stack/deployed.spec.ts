// Flink and Logvane as they are deployed: on YARN, and as several servers.

import { serveAllClusters } from "../../support/flink.ts";
import { Logvane, scratch } from "../../support/logvane.ts";
import { setting, stack, storeInHbase } from "../../support/stack.ts";
import { expect, test } from "../../support/test.ts";

test("through YARN's proxy there are graphs, health and files, and the jar works in its containers", async ({ dashboard, page }) => {
  test.slow();
  await stack("start", "yarn");
  const apps = `${setting("LOGVANE_TEST_YARN")}/ws/v1/cluster/apps`;
  const [app] = /application_\d+_\d+/.exec(await (await fetch(apps)).text()) ?? [];
  const proxy = `${setting("LOGVANE_TEST_YARN")}/proxy/${app}`;
  const server = await Logvane.start("kafka", "serve", "--flink", `yarn=${proxy}/`, "--data", scratch());
  try {
    await expect.poll(() => server.count({ instance: "orders-yarn-1", node: "parse" }), { timeout: 60_000 }).toBeGreaterThan(0);
    await dashboard.open(`${server.url}/instances/orders-yarn-1?node=parse`);
    await expect(dashboard.graph.locator(".health text").first()).toContainText("busy", { timeout: 60_000 });
    await page.getByRole("switch", { name: "Debug" }).click();
    await expect(page.locator(".row.debug").first()).toContainText("characters into the fields");

    await page.getByRole("link", { name: "Log files", exact: true }).click();
    await expect(page.getByText("taskmanager.log")).toBeVisible();
    for (const link of await page.getByRole("link", { name: "Open in Flink" }).all()) {
      expect(await link.getAttribute("href")).toContain(proxy);
    }

    const headers = { "content-type": "application/json" };
    await fetch(`${apps}/${app}/state`, { method: "PUT", headers, body: JSON.stringify({ state: "KILLED" }) });
    await dashboard.open(server.url);
    await expect(page.locator(".cluster-problem")).toContainText("check that the application still runs");
    await dashboard.open(`${server.url}/instances/orders-yarn-1?node=parse&level=info`);
    await expect(dashboard.rows.last()).toContainText("rder");
    await expect(dashboard.node("validate")).toBeVisible();
  } finally {
    await page.close();
    await server.stop();
    await stack("stop", "yarn");
  }
});

test("a second server serves the pages, the tail and the switch of a jar that talks to the first", async ({ dashboard, page }) => {
  const store = storeInHbase();
  const first = await serveAllClusters(store);
  const second = await serveAllClusters(store, "second");
  try {
    const instance = "orders-north-1";
    await expect.poll(() => second.count({ instance, node: "parse" }), { timeout: 60_000 }).toBeGreaterThan(0);
    await dashboard.open(`${second.url}/instances/${instance}?node=parse&since=${new Date().toISOString()}`);
    await page.getByRole("switch", { name: "Debug" }).click();
    await expect(page.locator(".debug-strip")).toContainText(/Applied on (\d) of \1 TaskManager/);
    await expect(page.locator(".row.debug").nth(1)).toContainText("characters into the fields");

    await dashboard.open(`${first.url}/instances/${instance}?node=parse`);
    await page.getByRole("switch", { name: "Debug", checked: true }).click();
    await dashboard.open(`${second.url}/instances/${instance}?node=parse`);
    await expect(dashboard.rows.first()).toBeAttached();
    await expect(page.locator(".debug-strip")).toHaveCount(0);
  } finally {
    await page.close();
    await Promise.all([first.stop(), second.stop()]);
  }
});
