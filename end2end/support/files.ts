// A cluster's listing of its log files, for tests of the page alone. `tests/stack/pull.spec.ts` has the real one.

import type { Page } from "@playwright/test";

export async function listFiles(page: Page): Promise<void> {
  const modified = "2026-03-01T10:00:00Z";
  const outcome = { source: "00000000000000aa", process: "tm", records: 1200, layouts: {}, unparsed: 3, warnings: [] };
  const files = [
    { name: "flink-platform-taskexecutor-0-worker-17.eu-west.example.com.log", bytes: 52_000_000, modified },
    { name: "flink-platform-taskexecutor-0-worker-17.eu-west.example.com.out", bytes: 900, modified, pull: { bytes_read: 900, state: { is: "done", outcome } } },
  ];
  const processes = ["jobmanager", "container_e01_1772359200000_0042_01_000002"].map((id) => ({ id, flink_url: "http://localhost:8081", files }));
  await page.route("**/call/flink-processes", (route) => route.fulfill({ json: { Ok: processes } }));
}
