// Which built-in checks one candidate gets, and what their verdicts depend on.
import { join } from "node:path";
import { BROWSER, BUILD, BUILT_IN, isBuiltIn, TYPECHECK } from "../../checks/policy/built-in.ts";
import type { Check, Policy } from "../../checks/policy/types.ts";
import type { TrialPlan, TrialRequest } from "../../checks/trial-types.ts";
import { changedPaths, treeOf } from "../../git/history/history.ts";
import { trackedPaths, treeEntries } from "../../git/objects/trees.ts";
import { readText } from "../../host/files/files.ts";
import { readImplementation } from "../../host/installation.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import type { Project } from "../../store/apps/projects.ts";
import { bundleOf, isCode, keepBundle } from "../artifacts.ts";
import { projectOf } from "./alone.ts";
import { planBrowser } from "./browse.ts";
import { touchesUi } from "./browser/touches-ui.ts";
import { planBuild } from "./build.ts";
import { planContract } from "./contract.ts";
import { planUnit } from "./unit.ts";

const MANIFEST = "package.json";

/** Why a candidate without `package.json` cannot land. */
function objection(slug: string, paths: readonly string[], baseHasApp: boolean): string | undefined {
  if (baseHasApp)
    return `It deletes ${MANIFEST}, and with it the app. Put it back, or use \`slipway project rollback ${slug} --to <generation>\`.`;
  const code = paths.find(isCode);
  const named = code && clip(oneLine(code), 200);
  return named && `It has code (${named}) but no ${MANIFEST}. \`slipway project conventions\` says what an app needs.`;
}

/** Nothing is installed or built. A target in this state runs no check that could fail, so it is never red. */
function withoutApp(
  { binding, policy, commit, base }: TrialRequest,
  paths: readonly string[],
  baseHasApp: boolean,
): Policy {
  const isTarget = commit === base;
  const reason = isTarget ? undefined : objection(projectOf(binding).slug, paths, baseHasApp);
  const perform: Check["perform"] = async ({ options }) => {
    if (reason) return { kind: "rejected", reason };
    options.output(Buffer.from("There is no app to build yet.\n"));
    return { kind: "exited", status: 0 };
  };
  const own = isTarget ? [] : policy.checks.filter((check) => !isBuiltIn(check));
  const caches = isTarget ? [] : policy.caches.filter((rule) => !BUILT_IN.caches.includes(rule));
  return { ...policy, toolchain: undefined, caches, checks: [{ ...BUILD, perform, keyedOn: [reason] }, ...own] };
}

/** The target changes nothing against itself, so it meets the browser only when it is asked about that very check. */
async function needsBrowser({ binding, commit, base, only }: TrialRequest, project: Project): Promise<boolean> {
  if (BUILT_IN.checks.some(({ name }) => only?.includes(name))) return only?.includes(BROWSER.name) === true;
  const { host, git } = binding;
  const bundle = bundleOf(host, project, await treeOf(git, base));
  return touchesUi(await changedPaths(git, base, commit), bundle && readText(join(bundle.folder, "worker.js")));
}

export async function planTrial(request: TrialRequest): Promise<TrialPlan> {
  const { binding, policy, commit, tree, base, logFolder } = request;
  const { host, git } = binding;
  const project = projectOf(binding);
  const [paths, onBase] = await Promise.all([trackedPaths(git, commit), treeEntries(git, base, [MANIFEST])]);
  const baseHasApp = onBase.length > 0;
  if (!paths.includes(MANIFEST)) return { policy: withoutApp(request, paths, baseHasApp), finish() {} };

  const build = planBuild(host, logFolder);
  const planned: Check[] = [
    { ...build.check, mustRun: !bundleOf(host, project, tree) },
    TYPECHECK,
    planUnit(paths),
    await planContract(request, project, baseHasApp),
    ...((await needsBrowser(request, project)) ? [planBrowser(request, project, build)] : []),
  ];
  const slipway = [readImplementation(host.installation.entry).build, process.version];
  const checks = policy.checks.flatMap((check) => {
    const own = planned.filter(({ name }) => name === check.name);
    return isBuiltIn(check) ? own.map((each) => ({ ...each, keyedOn: [slipway, each.keyedOn] })) : [check];
  });
  return {
    policy: { ...policy, checks },
    finish(hasPassed) {
      const draft = build.draft();
      if (hasPassed && draft) keepBundle(host, project, tree, draft);
      build.discard();
    },
  };
}
