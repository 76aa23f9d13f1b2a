// Playwright's `test`, made to fail on any console error, uncaught error or breach of the page's policy.

import { test as base, expect } from "@playwright/test";

import { Dashboard } from "./dashboard.ts";

export const test = base.extend<{ dashboard: Dashboard; consoleErrors: string[] }>({
  // A test that provokes an error takes it out of the list.
  consoleErrors: [
    async ({ page }, use) => {
      const errors: string[] = [];
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(error.message));
      await page.addInitScript(() => {
        addEventListener("securitypolicyviolation", (breach) => console.error(breach.violatedDirective));
      });
      await use(errors);
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
  dashboard: async ({ page }, use) => use(new Dashboard(page)),
});

export { expect };
