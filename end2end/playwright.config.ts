import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { defineConfig } from "@playwright/test";

/** `LOGVANE_CHROMIUM`, else one on PATH, else the one that `playwright install` fetches. */
function chromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  return process.env.LOGVANE_CHROMIUM ?? onPath;
}

export default defineConfig({
  // The tests share one stack, and one of them kills a TaskManager.
  workers: 1,
  forbidOnly: true,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 720 },
    locale: "en-US",
    timezoneId: "Asia/Shanghai",
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium() },
  },
  projects: [
    { name: "standalone", testDir: "tests/standalone" },
    { name: "stack", testDir: "tests/stack" },
    { name: "trials", testDir: "trials" },
    { name: "bench", testDir: "bench" },
    { name: "screenshots", testDir: "screenshots" },
  ],
});
