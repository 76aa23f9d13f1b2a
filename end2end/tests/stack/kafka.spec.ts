// Flink logs through Kafka, Logvane stores in HBase, and a reader clicks through the graph.

import type { WebSocketRoute } from "@playwright/test";

import { Logvane } from "../../support/logvane.ts";
import { expectExactNodes } from "../../support/nodes.ts";
import {
  clusters,
  jobId,
  justNow,
  loggedByJob,
  loggedByNode,
  riskGraph,
  riskRun,
  setting,
  stack,
  storeInHbase,
  textsBefore,
  watchFlink,
} from "../../support/stack.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  const kafka = ["--kafka", setting("LOGVANE_TEST_KAFKA"), "--topic", "_log_flink", "--topic", "flink-logs"];
  server = await Logvane.start(
    "kafka",
    "serve",
    ...watchFlink(),
    ...kafka,
    ...storeInHbase(),
    "--timezone",
    "UTC",
  );
});
test.afterAll(() => server.stop());

test("in Flink's chains, each node of the where job shows its own lines and none of its twin's", async ({
  dashboard,
}) => {
  for (const cluster of clusters) {
    await expectExactNodes(dashboard, server, cluster);
    await expect(dashboard.graph.locator(".chain")).toHaveCount(3);
  }
});

test("so does each node of a registered graph, and a switch of instance keeps the node", async ({
  dashboard,
  page,
}) => {
  for (const cluster of clusters) {
    await server.register(riskRun(cluster), { pipeline: "risk-scoring", cluster, ...riskGraph });
    await expectExactNodes(dashboard, server, cluster);
    await expect(dashboard.graph.locator(".node > .label")).toHaveText(
      riskGraph.nodes.map(({ name }) => name),
    );
  }

  await dashboard.select(dashboard.node("score"));
  await dashboard.choose("west", /^east/);
  await expect(page).toHaveURL(/\/instances\/risk-east-1\?node=10&until=[^&]+$/);
  await expect(dashboard.rows.last()).toContainText("run=risk-east-1 node=10 ");

  await page.getByRole("link", { name: "Build log" }).click();
  await expect(dashboard.rows.first()).toContainText("开始构建作业 risk-scoring (run=risk-east-1 node=0");
});

test("each chain of the unchanged pipeline shows its own lines and none of its twin's", async ({
  dashboard,
  page,
}) => {
  for (const cluster of clusters) {
    const instance = jobId(cluster, "orders");
    await dashboard.open(server.url);
    await page.locator(`.instance a[title="${instance}"]`).click();
    await expect(page.locator(".switcher")).toContainText(cluster);

    // Flink's own lines about a task come from other threads too, so the job's are what can be predicted.
    const [q, until] = ["logger:dev.logvane.examples.*", justNow()];
    const lines = loggedByJob(cluster, instance).filter(({ logger }) =>
      logger.startsWith("dev.logvane.examples."),
    );
    await expect.poll(() => server.count({ instance, q, until })).toBe(textsBefore(until, lines).length);
    await dashboard.open(`${page.url()}?${new URLSearchParams({ q, until })}`);

    const chains = await dashboard.graph.locator(".chain").all();
    expect(chains).toHaveLength(5);
    for (const chain of chains) {
      const name = await chain.getAttribute("aria-label");
      const written = textsBefore(
        until,
        lines.filter(({ thread }) => thread.startsWith(`${name} (`)),
      );
      await dashboard.select(chain);
      if (written.length === 0) await expect(page.getByText("No lines match")).toBeVisible();
      else expect((await dashboard.scrollThrough()).sort(), `${name} on ${cluster}`).toEqual(written);
    }
  }
});

test("new lines arrive without a reload, with no gap or repeat after the socket is cut", async ({
  dashboard,
  page,
}) => {
  const sockets: WebSocketRoute[] = [];
  let isCut = false;
  await page.routeWebSocket(/\/api\/v1\/tail$/, async (route) => {
    if (isCut) await route.close();
    else sockets.push(route.connectToServer());
  });
  const written = () =>
    loggedByNode("east", "10")
      .map(({ text }) => text)
      .filter((text) => text.includes(" subtask=0 "));
  const nextLine = async (count: number) => {
    const before = written().length;
    await expect.poll(() => written().length).toBeGreaterThanOrEqual(before + count);
    return dashboard.rows.filter({ hasText: written().at(-1) });
  };

  await dashboard.open(`${server.url}/instances/${riskRun("east")}?node=10&subtask=0`);
  await expect(dashboard.live).toHaveText("Live");
  await expect(await nextLine(1)).toBeInViewport();

  isCut = true;
  await sockets.at(-1)?.close();
  await expect(dashboard.live).toHaveText("Reconnecting");
  const missed = await nextLine(2);
  await expect(missed).toHaveCount(0);

  isCut = false;
  await expect(missed).toBeInViewport();
  await expect(dashboard.live).toHaveText("Live");
  await expect(await nextLine(1)).toBeInViewport();
  const shown = await dashboard.scrollThrough();
  expect(shown).toEqual(written().slice(0, shown.length));
});

test("the logs are still there after the TaskManager is killed", async ({ dashboard }) => {
  const [instance, until] = [riskRun("west"), justNow()];
  const written = textsBefore(until, loggedByNode("west", "1"));
  await expect.poll(() => server.count({ instance, node: "1", until })).toBe(written.length);

  await stack("kill-taskmanager", "west");
  try {
    await dashboard.open(`${server.url}/instances/${instance}`);
    await dashboard.select(dashboard.graph.locator('.node[data-id="1"]'));
    expect(await dashboard.scrollThrough()).toEqual(expect.arrayContaining(written));
  } finally {
    await stack("start-taskmanager", "west");
  }
});
