import { existsSync } from "node:fs";
import { join } from "node:path";
import { usesSandboxRuntime } from "../../checks/executors/seatbelt/host.ts";
import { parsePolicy } from "../../checks/policy/policy.ts";
import { starterPolicy, surveyCommit } from "../../checks/policy/starters/starter.ts";
import { POLICY_FILE } from "../../checks/policy/types.ts";
import { gitIn } from "../../git/checkout/worktrees.ts";
import type { Git } from "../../git/git.ts";
import { commitFile, committerOf } from "../../git/objects/commits.ts";
import { treeEntries } from "../../git/objects/trees.ts";
import { explain } from "../../host/errors.ts";
import { readText, writeAtomically } from "../../host/files/files.ts";
import { findProgram } from "../../host/processes/subprocess.ts";
import type { Binding } from "../../rigs/binding.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { recordedEnvironment } from "../../rigs/environment.ts";
import { loadSettings, signsLandings } from "../../settings/settings.ts";
import { withLock } from "../../store/processes/locks.ts";
import { startWorkspace } from "./start.ts";

export interface PolicyWorkspace {
  readonly item: string;
  readonly path: string;
  /** What this call wrote the policy from, such as "npm". Absent when the workspace had one. */
  readonly from?: string;
}

const ITEM = "policy";

const hasPolicy = async (git: Git, commit: string): Promise<boolean> =>
  (await treeEntries(git, commit, [POLICY_FILE])).length > 0;

async function clientPolicy({ host, rig }: Binding): Promise<{ source: string; from: string } | undefined> {
  const source = rig.client ? readText(join(rig.client, POLICY_FILE)) : undefined;
  if (source === undefined) return undefined;
  try {
    await parsePolicy(source);
  } catch (error) {
    host.warn(`Correct the policy in its workspace before you land it. ${explain(error).message}`);
  }
  return { source, from: `your ${POLICY_FILE}` };
}

async function writtenPolicy(
  { git, host, rig }: Binding,
  tip: string,
  style?: string,
): Promise<{ source: string; from: string }> {
  const settings = await loadSettings(host);
  const { runs, container } = settings;
  const needsImage = runs.executor === "container";
  const pathsDiffer = runs.executor === "open" || (!needsImage && usesSandboxRuntime(settings));
  const survey = await surveyCommit(git, tip);
  const { source, recipes, image, testsCode } = starterPolicy(survey, { needsImage, pathsDiffer, style });
  if (image) {
    const programs = recipes.map(({ program }) => program).join(" and ") || "git";
    host.warn(
      `The policy runs in the image ${image}, which must hold ${programs}. Run \`${container.engine} pull ${image}\`, or name another in ${POLICY_FILE}.`,
    );
  }
  const { path } = recordedEnvironment(host, rig);
  for (const { program } of recipes.filter((recipe) => !image && !findProgram(recipe.program, path))) {
    host.warn(`The policy runs ${program}, which is not on PATH. Install it, then run \`slipway rig sync\`.`);
  }
  if (!testsCode) host.warn("No test command was found, so the policy only looks for conflict markers. Add yours.");
  return { source, from: recipes.map(({ kind }) => kind).join(", ") || "no known toolchain" };
}

/** Commits a starter policy in the workspace `policy`, unless the target has a policy. It never overwrites one. */
export async function startPolicyWorkspace(binding: Binding, style?: string): Promise<PolicyWorkspace | undefined> {
  const { host, rig, gitDir, config } = binding;
  const tip = await latestTip(binding, rig.branch);
  if (await hasPolicy(binding.git, tip)) return undefined;
  return withLock(host, `starter-${rig.id}`, async () => {
    const { path, worktree } = (await startWorkspace(binding, { item: ITEM })).workspace;
    const git = gitIn(binding.git, { commonDir: gitDir, name: worktree, path });
    if (await hasPolicy(git, "HEAD")) return { item: ITEM, path };
    const file = join(path, POLICY_FILE);
    const starter = existsSync(file)
      ? undefined
      : ((await clientPolicy(binding)) ?? (await writtenPolicy(binding, tip, style)));
    if (starter) writeAtomically(file, starter.source);
    await commitFile(git, POLICY_FILE, "Add the Slipway policy", committerOf(config), await signsLandings(host));
    return { item: ITEM, path, from: starter?.from };
  });
}
