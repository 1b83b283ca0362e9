import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { chooseExecutor } from "../../checks/executors/choose.ts";
import { parsePolicy } from "../../checks/policy/policy.ts";
import { runTrial } from "../../checks/trial.ts";
import { bind } from "../../rigs/binding.ts";
import { loadSettings } from "../../settings/settings.ts";
import { rigByName } from "../../store/repositories/rigs.ts";

const manifest = JSON.stringify({ name: "shop", scripts: { test: "grep -q good answer" } });

test.each([
  ["npm", { "package.json": manifest, ".npmrc": "offline=true\nupdate-notifier=false\n" }],
  ["make", { Makefile: "test:\n\tgrep -q good answer\n" }],
  ["no toolchain", {}],
])("the starter for %s passes in the sandbox, and fails a broken tree", async (_, files) => {
  const w = createWorld();
  const shop = w.repository("shop", { ...files, answer: "good\n" });
  const { path } = (await w.ok(shop.path, "init")).policy;
  const binding = await bind(w.host(), rigByName(w.host(), "shop"));
  const outcome = async () => {
    const result = await runTrial({
      binding,
      executor: await chooseExecutor(binding, await loadSettings(binding.host)),
      policy: await parsePolicy(readFileSync(join(path, "slipway.toml"), "utf8")),
      commit: w.git(path, "rev-parse", "HEAD"),
      tree: w.git(path, "rev-parse", "HEAD^{tree}"),
      target: "main",
      base: shop.tip(),
      logFolder: mkdtempSync(join(w.root, "logs-")),
      signal: new AbortController().signal,
    });
    return result.outcome;
  };
  expect(await outcome()).toEqual({ kind: "passed" });
  w.commit(path, { answer: "<<<<<<< ours\nbad\n" });
  expect((await outcome()).kind).toBe("failed");
});
