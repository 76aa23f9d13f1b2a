// The main promise, checked against Flink's own files: a node shows its lines and no others.

import type { Dashboard } from "./dashboard.ts";
import type { Logvane } from "./logvane.ts";
import { type Cluster, justNow, loggedByNode, riskGraph, riskRun, textsBefore } from "./stack.ts";
import { expect } from "./test.ts";

/** Clicks each node of the `where` job. */
export async function expectExactNodes(
  dashboard: Dashboard,
  server: Logvane,
  cluster: Cluster,
): Promise<void> {
  const instance = riskRun(cluster);
  await expect.poll(() => loggedByNode(cluster, "12").length).toBeGreaterThan(3);
  const until = justNow();
  const nodes = riskGraph.nodes.map(({ id }) => ({
    id,
    written: textsBefore(until, loggedByNode(cluster, id)),
  }));
  for (const { id, written } of nodes) {
    const stored = () => server.count({ instance, node: id, until });
    await expect.poll(stored, { timeout: 60_000 }).toBe(written.length);
  }

  await dashboard.open(`${server.url}/instances/${instance}?until=${until}`);
  for (const { id, written } of nodes) {
    await dashboard.select(dashboard.graph.locator(`.node[data-id="${id}"]`));
    expect((await dashboard.scrollThrough()).sort(), `node ${id} on ${cluster}`).toEqual(written);
  }
}
