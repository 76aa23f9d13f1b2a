// The deployment that Logvane drops into: a real Flume agent fills a table, and Logvane only reads it.

import { Logvane } from "../../support/logvane.ts";
import { expectExactNodes } from "../../support/nodes.ts";
import { clusters, loggedByNode, stack, storeInHbase, watchFlink } from "../../support/stack.ts";
import { expect, test } from "../../support/test.ts";

let server: Logvane;

test.beforeAll(async () => {
  await stack("start", "flume");
  const store = [...storeInHbase(), "--flume-table", "xz:_log_flink"];
  server = await Logvane.start("flume", "serve", ...watchFlink(), ...store, "--timezone", "UTC");
});
test.afterAll(async () => {
  await server.stop();
  await stack("stop", "flume");
});

test("each node shows its own lines from the table that Flume wrote, and new ones arrive", async ({
  dashboard,
  page,
}) => {
  for (const cluster of clusters) await expectExactNodes(dashboard, server, cluster);

  await dashboard.open(`${server.url}/instances/risk-east-1?node=1`);
  await expect(dashboard.live).toHaveText("Live");
  const before = loggedByNode("east", "1").length;
  await expect.poll(() => loggedByNode("east", "1").length).toBeGreaterThan(before);
  await expect(page.getByText(loggedByNode("east", "1").at(-1)?.text ?? "")).toBeAttached();
});
