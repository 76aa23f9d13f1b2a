// The jar and a broker that refuses its password.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

import { expect, test } from "@playwright/test";

import { newRun } from "../../support/flink.ts";
import { Logvane, repository, scratch } from "../../support/logvane.ts";
import { setting } from "../../support/stack.ts";

test("the jar names a refused login, and its lines arrive once Kafka lets it in", async () => {
  const kafka = ["--kafka", setting("LOGVANE_TEST_KAFKA"), "--topic", "flink-logs"];
  const server = await Logvane.start("second", "serve", ...kafka, "--data", scratch());
  const user = newRun("refused");
  const jar = spawn(join(repository, "end2end/stack/stack.sh"), ["refusal", user], { stdio: ["pipe", "inherit", "inherit"] });
  const ended = once(jar, "exit");
  try {
    const count = (q: string) => server.count({ process: user, q });
    await expect.poll(() => count("logger:refused"), { timeout: 90_000 }).toBe(100);
    await expect.poll(() => count('logger:dev.logvane.Jar "will keep trying" "Authentication failed"')).toBe(1);
    expect([await count("logger:dev.logvane.Jar Dropped"), await count("stack-only")]).toEqual([0, 0]);
  } finally {
    jar.stdin.end();
    await Promise.all([ended, server.stop()]);
  }
});
