import { mkdirSync, mkdtempSync } from "node:fs";
import { join, resolve } from "node:path";
import { chooseExecutor } from "../src/checks/executors/choose.ts";
import { executorFor } from "../src/checks/executors/for-policy.ts";
import { createHost } from "../src/host/host.ts";
import { bind } from "../src/rigs/binding.ts";
import { recordEnvironment } from "../src/rigs/environment.ts";
import { identityOf } from "../src/rigs/identity.ts";
import { loadSettings } from "../src/settings/settings.ts";

const ENTRY = resolve("dist/slipway.cjs");

/** An executor and an open stage on a worktree of `repository`, with no gate around them. */
export async function openStage(world, repository, { env = {}, kind = "place", lower, fields, entry = ENTRY } = {}) {
  const host = createHost({ env: { ...world.env, ...env }, entry });
  const { name, path, canonical } = repository;
  const rig = { id: 1, name, path, url: canonical, identity: identityOf(canonical, path), client: null };
  await recordEnvironment(host, rig);
  const executor = await executorFor(
    await chooseExecutor(await bind(host, rig), await loadSettings(host)),
    fields ?? {},
  );
  const own = mkdtempSync(join(world.home, "stage-"));
  const [folder, scratch, upper, work] = ["folder", "scratch", "upper", "work"].map((part) => join(own, part));
  for (const part of [scratch, upper, work]) mkdirSync(part);
  world.git(path, "worktree", "add", "-q", "--detach", folder);
  const stage = {
    folder,
    kind,
    scratch,
    overlay: lower && { lower, upper, work },
    gitDir: world.git(folder, "rev-parse", "--absolute-git-dir"),
    head: world.git(folder, "rev-parse", "HEAD"),
    target: "main",
    base: repository.tip(),
    ...fields,
  };
  const runStep = await executor.open(stage);

  async function run(script, { network = false, timeoutMs = 60_000, onOutput, ...options } = {}) {
    let output = "";
    const collect = (chunk) => {
      output += chunk;
      onOutput?.(output);
    };
    const result = await runStep({ run: script, network, timeoutMs }, { output: collect, ...options });
    return { ...result, output };
  }

  return { executor, stage, run };
}
