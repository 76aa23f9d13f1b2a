// Two runs of a small pipeline whose every line is known.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { Logvane, runLogvane, scratch } from "./logvane.ts";

const start = Date.parse("2026-03-01T10:00:00Z");

/** The order that `pay` drops. */
export const dropped = "A-0420";

/** In the keyed layout. `where` is a run and a node. */
export function keyed(where: string, millis: number, level: string, message: string, subtask = 0): string {
  const time = new Date(millis).toISOString().replace("T", " ").slice(0, -1);
  const logger = `com.shop.${level === "WARN" ? "Retry" : "Step"}`;
  return `${where}.${millis}.${subtask + 1} ${time} [worker-${subtask}] ${level}  ${logger} L:7 -${message}\n`;
}

function linesOf(run: string, [read, pay, ship]: string[], orders: number): string[] {
  return Array.from({ length: orders }, (_, number) => {
    const [order, time, subtask] = [`A-${String(number).padStart(4, "0")}`, start + number * 1000, number % 2];
    const way = ["card", "cash", "cheque"][number % 3];
    const refused = `No bank for ${order}\njava.io.IOException: refused\n\tat com.shop.Bank.call(Bank.java:9)`;
    const lines = [keyed(`${run}.${read}`, time, "INFO", `Read ${order} {"id":"${order}","items":[1,2]}`, subtask)];
    if (order === dropped) return [...lines, keyed(`${run}.${pay}`, time + 1, "WARN", `Dropping ${order}`, subtask)];
    if (run === "bad" && number % 200 === 50) return [...lines, keyed(`${run}.${pay}`, time + 1, "ERROR", refused, subtask)];
    if (run === "bad" || number % 100 === 0) lines.push(keyed(`${run}.${pay}`, time + 1, "WARN", `Retry ${number}`, subtask));
    lines.push(keyed(`${run}.${pay}`, time + 2, "INFO", `Paid ${order} by ${way}`, subtask));
    return [...lines, keyed(`${run}.${ship}`, time + 3, "INFO", `Shipped ${order}${" and sealed".repeat(number === 999 ? 30 : 0)}`, subtask)];
  }).flat();
}

/** The runs `good` and `bad` of `shop`, whose nodes have other ids in each. */
export async function startShop(...options: string[]): Promise<Logvane> {
  const [logs, data] = [scratch(), scratch()];
  const runs = [
    ["good", ["1", "2", "3"], 1000],
    ["bad", ["7", "8", "9"], 500],
  ] as const;
  for (const [run, ids, orders] of runs) writeFileSync(join(logs, `${run}.log`), linesOf(run, [...ids], orders).join(""));
  await runLogvane("import", logs, "--data", data);
  const server = await Logvane.start("viewer", "serve", "--data", data, ...options);
  for (const [run, [read, pay, ship]] of runs) {
    await server.register(run, {
      pipeline: "shop",
      cluster: run === "good" ? "east" : "west",
      nodes: [
        { id: read, name: "read" },
        { id: pay, name: "pay" },
        { id: ship, name: "ship" },
      ],
      edges: [
        { from: read, to: pay },
        { from: pay, to: ship },
      ],
    });
  }
  return server;
}
