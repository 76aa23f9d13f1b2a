// However a job is deployed and however it fails, the root cause is on the first screen.

import { randomUUID } from "node:crypto";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import { brokenJob, newRun, serveAllClusters, withJar, withoutJar } from "../../support/flink.ts";
import { type Logvane, runLogvane, scratch } from "../../support/logvane.ts";
import { stack } from "../../support/stack.ts";
import { expect, test } from "../../support/test.ts";

const refused = "ConnectException: Connection refused: rules.example.com:5432";

let server: Logvane;

test.beforeAll(async () => {
  server = await serveAllClusters();
});
test.afterAll(() => server.stop());

async function expectCause(page: Page, run: string, cause: string, step: string, advice?: string) {
  const url = `${server.url}/deploys/${run}`;
  if (page.url() !== url) await page.goto(url);
  await expect(page.locator(".verdict .root-cause")).toContainText(cause, { timeout: 60_000 });
  await expect(page.locator(".verdict .root-cause")).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".steps .failed strong")).toHaveText(step);
  if (advice) await expect(page.locator(".advice", { hasText: advice })).toBeInViewport({ ratio: 1 });
}

for (const flink of withoutJar) {
  test(`${flink.version}: a platform's link fills in from its log alone`, async ({ dashboard, page }) => {
    const run = newRun("platform");
    await dashboard.open(`${server.url}/deploys/${run}`);
    await expect(page.locator(".verdict h2")).toHaveText("Awaited");
    await flink.deploy(["nested-cause", run]);
    await expectCause(page, run, refused, "Building");
    await expect(page.locator(".verdict h2")).toHaveText("Likely failed");
    await expect(page.locator(".user-frame")).toContainText("BrokenJob.connect");
    await expect(dashboard.rows.filter({ hasText: "No answer from rules.example.com" })).toHaveCount(1);

    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.getByRole("button", { name: "Copy as Markdown" }).click();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(refused);

    await page.getByRole("link", { name: "Open the instance" }).click();
    await expect(page.getByRole("alert")).toContainText(refused);
    await page.getByRole("link", { name: "See why" }).click();
    await expect(page).toHaveURL(`${server.url}/deploys/${run}`);
  });
}

for (const flink of withJar) {
  test.describe(flink.version, () => {
    test("deploys through REST at the same time keep their own causes and logs", async ({ dashboard, page }) => {
      const faults = [
        ["nested-cause", refused],
        ["bad-sql", "line 2", "Correct the SQL statement at line 2"],
        ["not-serializable", "NotSerializableException: java.lang.Thread", "transient"],
        ["no-execute", "No jobs included", "env.execute()"],
      ] as const;
      const run = newRun("rest");
      await Promise.all(faults.map(([fault]) => flink.deployAs(`${run}-${fault}`, fault)));
      for (const [fault, cause, advice] of faults) {
        await expectCause(page, `${run}-${fault}`, cause, "Building", advice);
        await expect(dashboard.rows.filter({ hasText: "Building the refunds" })).toContainText([fault]);
      }
      await dashboard.open(`${server.url}/deploys?find=${run}`);
      await expect(page.locator(".deploys .state")).toHaveText(faults.map(() => "Failed"));
    });

    test("a missing class shows once the caller reports Flink's reply", async ({ page }) => {
      const run = newRun("missing");
      const reply = await flink.deployAs(run, "missing-class");
      await expectCause(page, run, "The cause was not logged", "Building");
      await expect(page.locator(".verdict .command")).toContainText(`/api/v1/instances/${run}`);
      await server.register(run, { error: reply });
      await expectCause(page, run, "broken.LedgerClient", "Building", "Bundle the dependency");
    });

    test("a job that is accepted and fails before it runs", async ({ page }) => {
      const savepointPath = await flink.savepoint((await flink.running("orders"))[0]);
      const [unfit, crowded] = [newRun("savepoint"), newRun("slots")];
      await flink.deployAs(unfit, "savepoint", { savepointPath });
      await expectCause(page, unfit, "Cannot map checkpoint/savepoint state", "Scheduling", "uid()");
      await flink.deployAs(crowded, "no-slots");
      await expectCause(page, crowded, "NoResourceAvailableException", "Scheduling", "too few free slots");
    });

    test("logvane deploy around the real flink run", async ({ dashboard, page }) => {
      const [run, { home, jar }] = [newRun("client"), await flink.paths()];
      const client = ["env", `FLINK_LOG_DIR=${scratch()}`, join(home, "bin/flink"), "run"];
      const command = [...client, "-m", new URL(flink.url).host, "-c", brokenJob, jar, "nested-cause"];
      await expect(runLogvane("deploy", "--server", server.url, "--run", run, "--", ...command)).rejects.toMatchObject({
        code: 1,
        stderr: expect.stringContaining(`/deploys/${run}`),
      });
      await expectCause(page, run, refused, "Building");
      await expect(dashboard.rows.first()).toBeVisible();
    });

    test("application mode, where only the JobManager's log is left", async ({ page }) => {
      const run = newRun("application");
      await expect(stack("application", flink.name, run, "broken", "nested-cause")).rejects.toThrow();
      await expectCause(page, run, refused, "Building");
    });
  });
}

test("2.x: an application that fails is one deploy, under its own id", async ({ dashboard, page }) => {
  const listed = async () => {
    const reply = await fetch(`${server.url}/api/v1/deploys?limit=1000`);
    return ((await reply.json()) as { deploys: { id: string; started: string }[] }).deploys;
  };
  const [applicationId, began] = [randomUUID().replaceAll("-", ""), Date.now()];
  await withJar[1].deploy(["nested-cause"], { applicationId }, "run-application");
  await expectCause(page, applicationId, refused, "Building");
  await expect(dashboard.rows.filter({ hasText: "No answer from rules.example.com" })).toHaveCount(1);
  const since = async () => (await listed()).filter(({ started }) => Date.parse(started) >= began);
  await expect.poll(since).toMatchObject([{ id: applicationId }]);
});
