// A server that needs tokens, from a browser.

import type { Page } from "@playwright/test";

import { Logvane, runLogvane, scratch } from "../../support/logvane.ts";
import { expect, test } from "../../support/test.ts";

const data = scratch();
const tokens = { viewer: "", operator: "" };
let server: Logvane;

test.beforeAll(async () => {
  for (const role of ["viewer", "operator"] as const) {
    const printed = await runLogvane("token", "create", `the-${role}`, "--role", role, "--data", data);
    tokens[role] = printed.match(/lv_\S+/)?.[0] ?? "";
  }
  server = await Logvane.start("tokens", "serve", "--require-token", "--data", data);
});
test.afterAll(() => server.stop());

// Chromium reports each reply with the status 401.
test.afterEach(({ consoleErrors }) => {
  consoleErrors.splice(0, Infinity, ...consoleErrors.filter((error) => !/401|Authentication failed/.test(error)));
});

async function signIn(page: Page, token: string) {
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

test("signing in leads to the page that was asked for, and signing out back to the form", async ({ dashboard, page }) => {
  const url = `${server.url}/deploys?find=orders`;
  expect((await page.goto(url))?.status()).toBe(401);
  await signIn(page, "lv_wrong");
  await expect(page.getByRole("alert")).toContainText("does not work");
  await signIn(page, tokens.operator);
  await expect(page).toHaveURL(url);
  await dashboard.started();
  await expect(page.locator(".session")).toContainText("the-operator");

  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in to Logvane" })).toBeVisible();
  expect((await page.goto(url))?.status()).toBe(401);
});

test("a viewer cannot switch debug, and meets the form when the session ends", async ({ dashboard, page }) => {
  const headers = { authorization: `Bearer ${tokens.operator}` };
  await page.request.put(`${server.url}/api/v1/instances/run-1`, { headers, data: { pipeline: "orders" } });
  const url = `${server.url}/instances/run-1`;
  await page.goto(url);
  await signIn(page, tokens.viewer);
  await dashboard.started();
  await expect(page.getByRole("switch")).toBeDisabled();
  await expect(page.getByRole("switch")).toHaveAttribute("title", /Only operators/);

  await page.context().clearCookies();
  await signIn(page, tokens.viewer);
  await expect(page).toHaveURL(url);
});

test("a session holds with no slash after the base path, and beside another Logvane on the host", async ({ dashboard, page }) => {
  const otherData = scratch();
  const otherToken = await runLogvane("token", "create", "the-other", "--data", otherData);
  const other = await Logvane.start("second", "serve", "--require-token", "--data", otherData);
  try {
    await dashboard.open(`${server.url}/sign-in?token=${tokens.viewer}`);
    await dashboard.open(`${other.url}/sign-in?token=${otherToken.trim()}`);
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page.locator("code")).toContainText(`--data ${otherData}`);
    await dashboard.open(`${server.url}?find=orders`);
    await expect(page).toHaveURL(`${server.url}/?find=orders`);
    await expect(page.locator(".session")).toContainText("the-viewer");
  } finally {
    await other.stop();
  }
});
