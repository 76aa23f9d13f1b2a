// A user with an untouched cluster, and nothing but `logvane serve --flink`.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { Logvane, scratch } from "../../support/logvane.ts";
import { jobId, setting } from "../../support/stack.ts";
import { expect, test } from "../../support/test.ts";

const taskManager = "east-taskmanager-1";

let server: Logvane;

test.beforeAll(async () => {
  const flink = ["--flink", `east=${setting("LOGVANE_TEST_FLINK_EAST")}`];
  server = await Logvane.start("flink", "serve", ...flink, "--data", scratch(), "--timezone", "UTC");
});
test.afterAll(() => server.stop());

/** The first line of each record in the TaskManager's own file. */
function recordsInFile(): string[] {
  const file = join(setting("LOGVANE_STACK_DIR"), "logs", taskManager, `${taskManager}.log`);
  return readFileSync(file, "utf8").match(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} .*/gm) ?? [];
}

test("a pulled file can be searched, and a second pull adds only the new part", async ({
  dashboard,
  page,
}) => {
  await dashboard.open(server.url);
  await page.locator(`.instance a[title="${jobId("east", "orders")}"]`).click();
  await page.getByRole("link", { name: "Pull log files from east" }).click();

  const card = page.locator(".process", { hasText: taskManager });
  await expect(card.getByRole("link", { name: "Open in Flink" })).toHaveAttribute(
    "href",
    new RegExp(taskManager),
  );
  const file = card.locator(".file", { has: page.getByText(`${taskManager}.log`, { exact: true }) });
  const pull = async (button: string) => {
    await file.getByRole("button", { name: button, exact: true }).click();
    const outcome = await file.getByText(/^(Added [\d,]+ lines?|Nothing new)\.$/).innerText();
    return Number(outcome.replace(/\D/g, ""));
  };

  let total = await pull("Pull");
  const atFirstPull = recordsInFile().length;
  // Flink serves its last copy of a TaskManager's file for a few seconds.
  await expect.poll(async () => (total += await pull("Pull again"))).toBeGreaterThan(atFirstPull);
  expect(total).toBeLessThanOrEqual(recordsInFile().length);

  await file.getByRole("link", { name: "Read in Explore" }).click();
  await expect(page.locator(".count")).toHaveText(`${total.toLocaleString("en")} lines`);
  await dashboard.search('"Booked order"');
  const booked = recordsInFile()
    .slice(0, total)
    .flatMap((line) => line.match(/Booked order .*/) ?? []);
  await expect(page.locator(".count")).toHaveText(`${booked.length} lines`);
  expect((await dashboard.scrollThrough()).sort()).toEqual(booked.sort());
});
