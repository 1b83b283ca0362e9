import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { hostListSentence } from "../../checks/allowlist/refusals.ts";
import { wantedCaches } from "../../checks/caches/plan.ts";
import { chooseCaches, heldIn, restoreHome, type Slot, slotFor } from "../../checks/caches/restore.ts";
import { readableCaches } from "../../checks/caches/shelf.ts";
import { chooseExecutor } from "../../checks/executors/choose.ts";
import type { Executor, Stage, Step, StepResult } from "../../checks/executors/executor.ts";
import { executorFor } from "../../checks/executors/for-policy.ts";
import { homeFolderOf } from "../../checks/executors/step-environment.ts";
import { maskingOutput } from "../../checks/output/secrets.ts";
import { describeEnding, wasKilled } from "../../checks/output/step-ending.ts";
import { KILLED } from "../../checks/output/step-outcome.ts";
import { policyOf } from "../../checks/policy/policy-of.ts";
import { isInHome, POLICY_FILE, type Policy } from "../../checks/policy/types.ts";
import { gitDirOf, gitIn } from "../../git/checkout/worktrees.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { listTree } from "../../git/objects/trees.ts";
import { usersHooksPath } from "../../git/refs/branch-guard.ts";
import { EXIT, explain, fault, SlipwayError } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import { inQuotes } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip } from "../../rigs/canonical.ts";
import { loadSettings } from "../../settings/settings.ts";
import { withLock } from "../../store/processes/locks.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";
import { commandFor } from "../names.ts";
import { removeHomeRecords } from "./home-records.ts";

type Output = (chunk: Buffer) => void;

/** The workspace's own policy counts only while the target has none, as at the gate. */
async function policyFor(binding: Binding, base: string, head: string): Promise<Policy | undefined> {
  const targets = await policyOf(binding, base);
  const state = targets.kind === "none" ? await policyOf(binding, head) : targets;
  if (state.kind === "invalid") throw state.error;
  return state.kind === "valid" ? state.policy : undefined;
}

/** The caches in the home spare the step its downloads. What it adds to them is not kept. */
async function withDownloads(binding: Binding, executor: Executor, policy: Policy, stage: Stage, slots: Slot[]) {
  const caches = policy.caches.filter(({ paths }) => paths.some(isInHome));
  slots.push(...(await wantedCaches(binding, executor, { ...policy, caches }, stage.head)).map(slotFor));
  chooseCaches(binding, readableCaches(binding, stage.target), slots, stage.folder);
  return restoreHome(binding, slots, stage, executor.overlays);
}

async function installFolders({ git }: Binding, head: string): Promise<string[]> {
  const manifests = (await listTree(git, head)).filter(({ path }) =>
    /(^|\/)(package\.json|pyproject\.toml)$/.test(path),
  );
  return [...new Set([".", ...manifests.map(({ path }) => dirname(path))])];
}

async function runIn(binding: Binding, policy: Policy, stage: Stage, step: Step, output: Output): Promise<StepResult> {
  const { host } = binding;
  const executor = await executorFor(await chooseExecutor(binding, await loadSettings(host)), policy);
  executor.admit(step);
  const folders = await installFolders(binding, stage.head);
  // A set-up that was killed leaves its scratch behind.
  moveToTrash(host, stage.scratch);
  mkdirSync(stage.scratch, { mode: 0o700 });
  const masked = maskingOutput(executor.secrets, output);
  const slots: Slot[] = [];
  try {
    const run = await executor.open(await withDownloads(binding, executor, policy, stage, slots));
    return await run(step, { output: masked.write });
  } finally {
    masked.end();
    for (const held of heldIn(slots)) held.release();
    removeHomeRecords(host, stage.folder, folders, homeFolderOf(stage));
    moveToTrash(host, stage.scratch);
  }
}

/** Husky's installer also sets this key, but a confined step cannot write the rig's config. */
function warnOfIdleHooks({ host, config }: Binding, { path }: Workspace): void {
  if (usersHooksPath(config) !== undefined || !existsSync(join(path, ".husky/_"))) return;
  host.warn(`To have commits run husky's hooks, run \`git config core.hooksPath .husky/_\` once, in ${path}.`);
}

async function setUp(binding: Binding, workspace: Workspace, output: Output): Promise<void> {
  const { host, git } = binding;
  const { item, path, target } = workspace;
  const worktree = worktreeOf(binding, workspace);
  const [base = workspace.base, head = workspace.base] = await Promise.all([
    knownTip(binding, target),
    resolveCommit(gitIn(git, worktree), "HEAD"),
  ]);
  const policy = await policyFor(binding, base, head);
  const step = policy?.toolchain;
  if (!step) return host.warn(`There is nothing to set up: ${target} has no [toolchain] step in ${POLICY_FILE}.`);
  const scratch = join(makeFolder(host.paths.scratch), `setup-${workspace.id}`);
  const stage: Stage = { kind: "workspace", folder: path, gitDir: gitDirOf(worktree), scratch, head, target, base };
  const result = await runIn(binding, policy, stage, step, output);
  if (result.kind === "exited" && result.status === 0) return warnOfIdleHooks(binding, workspace);
  const again = commandFor("start", item, "--setup");
  if (wasKilled(result)) {
    const message = "The toolchain step was killed (SIGKILL). The likely cause is that the machine ran out of memory.";
    throw fault(KILLED, message, `Free some memory, then run ${again}.`);
  }
  if (result.kind === "lost" || result.kind === "cancelled") {
    const reason = result.kind === "lost" ? result.reason : "it was cancelled.";
    throw fault("run_lost", `The toolchain step has no outcome: ${reason}`, `Run \`slipway doctor\`, then ${again}.`);
  }
  const message = `The toolchain step ${describeEnding(step, result)}.${hostListSentence(step, result.refused)}`;
  throw new SlipwayError(EXIT.no, "setup_failed", message, `Fix what its output names, then run ${again}.`);
}

/** Runs the policy's toolchain step in a workspace, under the executor. Every failure says that the workspace stays. */
export async function setUpWorkspace(binding: Binding, workspace: Workspace, output: Output): Promise<void> {
  try {
    await withLock(binding.host, `setup-${workspace.id}`, () => setUp(binding, workspace, output));
  } catch (error) {
    const { exit, code, message, hint } = explain(error);
    const there = `The workspace ${inQuotes(workspace.item)} is there, at ${workspace.path}, but is not set up.`;
    throw new SlipwayError(exit, code, `${message}\n${there}`, hint);
  }
}
