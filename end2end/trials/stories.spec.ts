// What happens to jobs on real Flink with its stock timeouts, told first by REST alone and then with the logs too.

import { Logvane, runLogvane, scratch } from "../support/logvane.ts";
import { clusters, setting, stack } from "../support/stack.ts";
import { expect, test } from "../support/test.ts";

const job = "0123456789abcdef0123456789abcdef";

interface Story {
  name: string;
  instances: number;
  /** The titles of the first instance's cards, newest first. */
  cards: (string | RegExp)[];
  /** Some of what the last instance's timeline says. */
  remarks: string[];
  /** REST can miss what happens just before a JobManager exits. */
  cardsByRest?: (string | RegExp)[];
}

const lost = [/^TaskManager lost\s*story-taskmanager-2$/];
const failover = ["Restart", "JobManager failover", "Restart"];
const stories: Story[] = [
  { name: "redeploy", instances: 2, cards: ["Restart"], remarks: ["Restored from a savepoint", "Rescaled", "Savepoint taken"] },
  { name: "failover", instances: 1, cards: failover, remarks: ["Every task runs"] },
  { name: "lost-taskmanager", instances: 1, cards: lost, cardsByRest: lost, remarks: ["Every task runs"] },
  { name: "adaptive", instances: 1, cards: ["Restart"], remarks: ["Rescaled"] },
  { name: "gives-up", instances: 1, cards: ["The job failed"], remarks: ["Failed"] },
];

async function instancesOf(server: Logvane): Promise<string[]> {
  const lines = (await runLogvane("instances", "--json", "--server", server.url)).trim().split("\n");
  return lines.map((line) => (JSON.parse(line) as { instance: { id: string } }).instance.id).sort();
}

for (const cluster of clusters) {
  for (const { name, instances, cards, cardsByRest, remarks } of stories) {
    test(`${cluster}: ${name}`, async ({ dashboard, page }) => {
      test.setTimeout(600_000);
      const watch = ["--flink", `story=${setting("LOGVANE_TEST_FLINK_STORY")}`];
      const server = await Logvane.start("flink", "serve", ...watch, "--data", scratch());
      try {
        const logs = await stack("story", cluster, name);
        const titles = page.locator(".restart-card h2");
        expect(await instancesOf(server)).toHaveLength(instances);
        await dashboard.open(`${server.url}/instances/${job}?tab=timeline`);
        if (cardsByRest) await expect(titles).toHaveText(cardsByRest);

        await runLogvane("import", "--timezone", "UTC", "--server", server.url, logs);
        await expect(titles).toHaveText(cards);
        const ids = await instancesOf(server);
        expect(ids).toHaveLength(instances);
        await dashboard.open(`${server.url}/instances/${ids.at(-1)}?tab=timeline`);
        for (const remark of remarks) await expect(page.locator(".timeline > li > p", { hasText: remark })).toHaveCount(1);
        await page.screenshot({ path: test.info().outputPath("timeline.png") });
        await page.goto("about:blank");
      } finally {
        await server.stop();
      }
    });
  }
}
