// One built-in step on a commit that has landed, for what its own pass no longer supplies.

import { chooseExecutor } from "../../checks/executors/choose.ts";
import { BUILT_IN, CONTRACT } from "../../checks/policy/built-in.ts";
import { type Check, TOOLCHAIN } from "../../checks/policy/types.ts";
import { runTrial } from "../../checks/trial.ts";
import type { Outcome } from "../../checks/trial-types.ts";
import { treeOf } from "../../git/history/history.ts";
import { trackedPaths } from "../../git/objects/trees.ts";
import { EXIT, fault, refusal, SlipwayError } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import { scratchPath } from "../../host/files/scratch.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import { shortSha } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { loadSettings } from "../../settings/settings.ts";
import { type Project, projectOfRig } from "../../store/apps/projects.ts";
import { type Bundle, keepBundle } from "../artifacts.ts";
import { planBuild } from "./build.ts";
import { printRouteTable } from "./route-table.ts";

const NETWORK_FAILURE = /ENOTFOUND|EAI_AGAIN|ECONN|ETIMEDOUT|ENETUNREACH|\bE(5\d\d|429)\b|timed out/;

export function projectOf({ host, rig }: Binding): Project {
  const project = projectOfRig(host, rig.id);
  if (project) return project;
  throw refusal("unknown_project", `The rig ${rig.name} is not a project.`, "Run `slipway project list`.");
}

const scratchFolder = ({ host }: Binding): string => makeFolder(scratchPath(host.paths.scratch, "alone"));

/** Gives a pass or a failure, and throws when there is neither. */
async function runAlone(binding: Binding, commit: string, check: Check, signal: AbortSignal): Promise<Outcome> {
  const { host, git, rig } = binding;
  const [executor, tree] = [await chooseExecutor(binding, await loadSettings(host)), await treeOf(git, commit)];
  const logFolder = scratchFolder(binding);
  const what = { commit, tree, base: commit, target: rig.branch, policy: { ...BUILT_IN, checks: [check] } };
  const { outcome } = await runTrial({ ...what, binding, executor, logFolder, signal, keepCaches: false });
  moveToTrash(host, logFolder);
  if ("error" in outcome) throw outcome.error;
  if (outcome.kind !== "cancelled") return outcome;
  throw fault("run_lost", `The step "${check.name}" on ${shortSha(commit)} was cancelled.`, "Try again.");
}

async function buildAlone(binding: Binding, commit: string, signal: AbortSignal) {
  const { host, git } = binding;
  const failure = (reason: string): SlipwayError =>
    new SlipwayError(
      EXIT.no,
      "build_failed",
      `${shortSha(commit)} gives no bundle: ${reason}`,
      "Land an app that builds.",
    );
  const project = projectOf(binding);
  if (!(await trackedPaths(git, commit)).includes("package.json")) throw failure("it has no app to build.");
  const folder = scratchFolder(binding);
  const discard = (): void => moveToTrash(host, folder);
  try {
    const build = planBuild(host, folder);
    const outcome = await runAlone(binding, commit, build.check, signal);
    const draft = build.draft();
    if (!draft) throw failure(outcome.kind === "failed" ? outcome.summary : "the build left nothing.");
    return { project, tree: await treeOf(git, commit), draft, discard };
  } catch (error) {
    discard();
    throw error;
  }
}

/** Builds a commit's bundle in the executor, and keeps it. Throws the reason when it gives none. */
export async function rebuildBundle(binding: Binding, commit: string, signal: AbortSignal): Promise<Bundle> {
  const { project, tree, draft, discard } = await buildAlone(binding, commit, signal);
  try {
    return keepBundle(binding.host, project, tree, draft);
  } finally {
    discard();
  }
}

/** `undefined` for a commit that is itself broken: the work that mends it must be able to land. */
export async function routesAlone(
  binding: Binding,
  commit: string,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  let routes: string[] | undefined;
  const perform: Check["perform"] = async (performance) => {
    const table = await printRouteTable(performance);
    if (!Array.isArray(table)) return table;
    routes = table;
    return { kind: "exited", status: 0 };
  };
  const outcome = await runAlone(binding, commit, { ...CONTRACT, perform }, signal);
  if (outcome.kind === "failed" && outcome.check === TOOLCHAIN && NETWORK_FAILURE.test(outcome.summary)) {
    const message = `The base's route table is unknown, since its install failed: ${outcome.summary}`;
    throw fault("no_base_contract", message, "Land again once the network is back.");
  }
  return routes;
}
