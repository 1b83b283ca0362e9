import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../../test/world.ts";
import { examineLimits } from "../../../doctor/limit-findings.ts";
import { findProgram } from "../../../host/processes/subprocess.ts";
import { loadSettings } from "../../../settings/settings.ts";
import { CONFINEMENT } from "./bubblewrap.ts";
import { limitsProcesses, withProcessLimit } from "./process-limit.ts";

const isRoot = process.getuid() === 0;

test("the limit holds for an ordinary user, whose step cannot raise it", async () => {
  const world = createWorld();
  const asUser = isRoot ? "setpriv --reuid 65534 --regid 65534 --clear-groups" : "";
  const program = join(world.root, "bwrap");
  world.write(world.root, { bwrap: `#!/bin/sh\nexec ${asUser} ${findProgram("bwrap", world.env.PATH)} "$@"\n` });
  chmodSync(program, 0o755);
  expect(await limitsProcesses(program, world.env.PATH)).toBe(true);

  const forks = `ulimit -u 99 || ulimit -p 99; for n in ${"n ".repeat(30)}; do sleep 60 >/dev/null 2>&1 & echo; done`;
  const started = (limit) => {
    const args = ["--ro-bind", "/", "/", ...CONFINEMENT, "/bin/sh", "-c", withProcessLimit(forks, limit)];
    return spawnSync(program, args, { env: world.env }).stdout.length;
  };
  expect(started(undefined)).toBe(30);
  // Bubblewrap's first process and the shell are the other two.
  expect(started(16)).toBe(14);
});

test("doctor says what cannot be limited, and a limit that would not hold is a problem", async () => {
  const world = createWorld();
  const finding = async (settings) => {
    world.settings(settings);
    return examineLimits(world.host(), await loadSettings(world.host()));
  };
  expect(await finding('[container]\nmemory = "1 GB"')).toEqual({
    message: expect.stringContaining("cannot limit memory or disk"),
    hint: expect.stringContaining("1 GB of memory, which holds only with"),
  });
  expect((await finding('[runs]\nexecutor = "open"')).message).toContain("cannot limit memory, processes or disk");
  const refused = { code: "limit_not_enforceable" };
  await expect(finding("[sandbox]\nprocesses = 64\nruntime = true")).rejects.toMatchObject(refused);
  expect(await finding("[sandbox]\nprocesses = 64").catch((error) => error)).toMatchObject(
    isRoot ? refused : { message: expect.stringContaining("each step gets 64 processes") },
  );
});
