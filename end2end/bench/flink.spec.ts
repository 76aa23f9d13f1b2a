// Beside Flink's own UI, and from a log call in Flink to the screen.

import type { Browser } from "@playwright/test";

import { serveAllClusters, withJar, withoutJar } from "../support/flink.ts";
import type { Logvane } from "../support/logvane.ts";
import { jobId, stack, storeInHbase } from "../support/stack.ts";
import { expect, test } from "../support/test.ts";
import { longestTask, percentile, report, timeClick, timeLoad } from "./meters.ts";

const rounds = 9;
let server: Logvane;

test.beforeAll(async () => {
  server = await serveAllClusters(storeInHbase());
  const instance = jobId("east", "orders");
  await expect.poll(() => server.count({ instance }), { timeout: 90_000 }).toBeGreaterThan(200);
});
test.afterAll(() => server.stop());

/** With an empty cache. The bytes are all that come until a second after. */
async function loadCold(browser: Browser, url: string, selectors: string[]): Promise<[number, number]> {
  const page = await browser.newPage();
  const network = await page.context().newCDPSession(page);
  let bytes = 0;
  network.on("Network.loadingFinished", ({ encodedDataLength }) => (bytes += encodedDataLength));
  network.on("Network.webSocketFrameReceived", ({ response }) => (bytes += Buffer.byteLength(response.payloadData)));
  await network.send("Network.enable");
  const millis = await timeLoad(page, url, selectors);
  await page.waitForTimeout(1000);
  await page.close();
  return [millis, bytes / 1e6];
}

test("a job's page, cold", async ({ browser }) => {
  const job = jobId("east", "orders");
  const [graph, lines, flink]: [number, number][][] = [[], [], []];
  for (let round = 0; round < rounds; round++) {
    graph?.push(await loadCold(browser, `${server.url}/instances/${job}`, [".graph .node"]));
    lines?.push(await loadCold(browser, `${server.url}/instances/${job}`, [".graph .node", ".row"]));
    flink?.push(await loadCold(browser, `${withoutJar[0].url}/#/job/running/${job}/overview`, ["[flink-node]"]));
  }
  const median = (loads: [number, number][] = [], part: 0 | 1) => percentile(loads.map((load) => load[part]), 0.5);
  report({ work: "Cold page: the graph", unit: "millis", ours: median(graph, 0), flink: median(flink, 0), times: 4 });
  report({ work: "Cold page: graph and lines", unit: "millis", ours: median(lines, 0), flink: median(flink, 0), times: 4 });
  report({ work: "Cold page: bytes", unit: "megabytes", ours: median(lines, 1), flink: median(flink, 1), limit: 0.7 });
});

for (const [route, instance] of [
  ["through Kafka", () => jobId("east", "orders")],
  ["from the jar", () => "orders-north-1"],
] as const) {
  test(`a log call to the screen, ${route}`, async ({ dashboard, page }) => {
    await dashboard.open(`${server.url}/instances/${instance()}`);
    await expect(dashboard.live).toHaveText("Live");
    await page.waitForTimeout(3000);
    // A row's id starts with the time of its log call.
    const delays = await page.evaluate(async () => {
      const [began, seen] = [Date.now(), new Map<string, number>()];
      while (Date.now() < began + 40_000) {
        await new Promise(requestAnimationFrame);
        for (const { dataset } of document.querySelectorAll<HTMLElement>(".row")) {
          const id = dataset.id ?? "";
          if (parseInt(id) > began && !seen.has(id)) seen.set(id, Date.now() - parseInt(id));
        }
      }
      return [...seen.values()];
    });
    expect(delays.length).toBeGreaterThan(50);
    report({ work: `Log call to screen, ${route}, 95th percentile`, unit: "millis", ours: percentile(delays, 0.95), limit: 250 });
  });
}

test("300 operators", async ({ browser, dashboard, page }) => {
  const instance = await stack("submit", "north", "wide");
  await expect.poll(() => server.count({ instance, q: "reached step 290." }), { timeout: 60_000 }).toBeGreaterThan(5);
  const [ours] = await loadCold(browser, `${server.url}/instances/${instance}`, [".graph .chain", ".row"]);
  const [flink] = await loadCold(browser, `${withJar[0].url}/#/job/running/${instance}/overview`, ["[flink-node]"]);
  report({ work: "300 operators: cold page", unit: "millis", ours, flink });

  await dashboard.open(`${server.url}/instances/${instance}?graph=open`);
  const clicks = [];
  for (let step = 0; step < 90; step += 10) {
    clicks.push(await timeClick(page, `.node[aria-label="step ${step}"]`, ".row"));
    await page.waitForTimeout(300);
  }
  report({ work: "300 operators, unfolded: click to lines", unit: "millis", ours: percentile(clicks, 0.5), limit: 100 });
  const panning = await longestTask(page, async () => {
    await page.mouse.move(300, 200);
    await page.mouse.down();
    await page.mouse.move(1000, 260, { steps: 90 });
    await page.mouse.up();
  });
  report({ work: "300 operators, unfolded: longest task in a pan", unit: "millis", ours: panning, limit: 50 });
});
