// What goes wrong in a job that runs: its restarts, its problems and its health.

import { newRun, serveAllClusters, withJar } from "../../support/flink.ts";
import type { Logvane } from "../../support/logvane.ts";
import { stack } from "../../support/stack.ts";
import { expect, test } from "../../support/test.ts";

const slow = { timeout: 60_000 };

let server: Logvane;

test.beforeAll(async () => {
  server = await serveAllClusters();
});
test.afterAll(() => server.stop());

for (const flink of withJar) {
  test(`${flink.version}: a restart is one card and one problem, and a lost TaskManager another`, async ({
    dashboard,
    page,
  }) => {
    test.slow();
    const instance = newRun("restart");
    const { jobid } = await flink.deployAs(instance, "restart");
    try {
      await expect.poll(() => server.count({ instance }), slow).toBeGreaterThan(0);
      await dashboard.open(`${server.url}/instances/${instance}?tab=timeline`);
      const card = page.locator(".restart-card");
      await expect(card.locator(".root-cause")).toHaveText("ArithmeticException: Refund 25 exceeds its order", slow);
      await expect(card.locator(".root-cause")).toBeInViewport({ ratio: 1 });
      await expect(card.locator(".facts dd")).toHaveText([/^paySubtask 0/, /^#\d+/, /^[\d.]+ s$/, "0"], slow);
      await expect(card.locator(".excerpt")).toContainText("Paid refund 24");
      await expect(page.locator(".switcher")).toContainText("1 restart");

      // The job's own line, the TaskManager, the JobManager and REST all report it.
      await page.getByRole("link", { name: "Problems" }).click();
      const problem = page.locator(".problem", { hasText: "exceeds its order" });
      await expect(problem.locator(".problem-count")).toHaveText("1");
      await problem.getByRole("link", { name: "Show its lines" }).click();
      await expect(dashboard.rows.filter({ hasText: "Cannot pay refund 25" })).toHaveCount(1);

      await dashboard.open(`${server.url}/instances/${instance}`);
      await expect(page.locator(".mark.restart")).toHaveCount(1);
      // A job of one chain has no rate.
      await expect(page.locator(".health.good text")).toHaveText(/^Running · busy \d+% · \d+ B$/, slow);
      await expect(page.locator(".health a")).toHaveAttribute("href", new RegExp(`${jobid}`));

      await stack("kill-taskmanager", flink.name);
      try {
        await page.getByRole("link", { name: "Timeline" }).click();
        const lost = card.filter({ hasText: "TaskManager lost" });
        await expect(lost.locator("h2")).toContainText(`${flink.name}-taskmanager-`, slow);
        await expect(lost.locator(".excerpt .row").first()).toBeVisible();
      } finally {
        await stack("start-taskmanager", flink.name);
      }
    } finally {
      await flink.cancel(jobid);
    }
  });
}

test("dragging on the histogram zooms in, and Back undoes it", async ({ dashboard, page }) => {
  const instance = "orders-south-1";
  await expect.poll(() => server.count({ instance }), slow).toBeGreaterThan(0);
  await dashboard.open(`${server.url}/instances/${instance}`);
  await expect(page.locator(".plot .info")).toHaveAttribute("d", /M/);
  const plot = page.locator(".plot");
  await plot.dragTo(plot, { sourcePosition: { x: 300, y: 20 }, targetPosition: { x: 700, y: 20 } });
  await expect(page).toHaveURL(/since=.*until=/);
  await page.goBack();
  await expect(page).toHaveURL(`${server.url}/instances/${instance}`);
});
