// Every page of the demo, and every state of the instance page that looks different.

import { expect, type Page } from "@playwright/test";

import type { Dashboard } from "./dashboard.ts";
import type { Logvane } from "./logvane.ts";

interface Stop {
  name: string;
  path: string;
  /** What is there once the page has its data. */
  shows: string;
  /** Leads to a state that has no address, and names what is there then. */
  then?: (page: Page) => Promise<string>;
}

function pressing(keys: string[], shows: string): Stop["then"] {
  return async (page) => {
    for (const key of keys) await page.keyboard.press(key);
    return shows;
  };
}

/** It works in either language. */
export async function* tour(server: Logvane, dashboard: Dashboard, page: Page): AsyncGenerator<string> {
  const deploys = (await (await fetch(`${server.url}/api/v1/deploys`)).json()) as { deploys: { id: string; outcome: string }[] };
  const failed = deploys.deploys.find(({ outcome }) => outcome === "failed")?.id;
  const orders = "/instances/orders-north-1";
  const stops: Stop[] = [
    { name: "pipelines", path: "/", shows: ".instance" },
    { name: "instance", path: `${orders}?node=match-payment`, shows: ".bars .info[d^=M]" },
    { name: "details", path: `${orders}?node=parse&q=received`, shows: ".row", then: pressing(["k", "Enter"], ".json") },
    { name: "search", path: `${orders}?q=${encodeURIComponent('"timed out" OR parked')}`, shows: ".found" },
    { name: "completion", path: orders, shows: ".row", then: pressing(["/", ..."logger:"], ".choices li + li") },
    { name: "patterns", path: `${orders}?view=patterns`, shows: ".pattern" },
    { name: "folded", path: `${orders}?graph=folded&q=(late`, shows: ".chain.closed" },
    { name: "table", path: `${orders}?graph=table&q=paid&node=match-payment`, shows: ".node-table .rising" },
    { name: "jump", path: orders, shows: ".row", then: pressing(["Control+k"], "dialog li") },
    { name: "keys", path: orders, shows: ".row", then: pressing(["?"], "dialog dl") },
    { name: "problems", path: `${orders}?tab=problems`, shows: ".problem" },
    { name: "timeline", path: `${orders}?tab=timeline`, shows: ".restart-card" },
    { name: "compare", path: `${orders}?tab=compare&with=orders-south-1`, shows: ".change" },
    { name: "every-instance", path: "/explore?pipeline=orders&node=validate", shows: ".row" },
    { name: "pipeline-problems", path: "/problems?pipeline=orders", shows: ".problem" },
    { name: "deploys", path: "/deploys", shows: "tbody a, li a" },
    { name: "deploy", path: `/deploys/${failed}`, shows: ".root-cause" },
    { name: "explore", path: "/explore", shows: ".row" },
    { name: "cluster", path: "/clusters/east", shows: ".empty" },
    { name: "setup", path: "/setup", shows: "pre" },
    { name: "embedded", path: `/embed${orders}`, shows: ".row" },
  ];
  for (const { name, path, shows, then } of stops) {
    await dashboard.open(server.url + path);
    await expect(page.locator(shows).first(), name).toBeAttached();
    if (then) await expect(page.locator(await then(page)).first(), name).toBeAttached();
    yield name;
  }
}
