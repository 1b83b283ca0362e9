import { programOf } from "../hooks/call.ts";
import { type Hook, hooksIn } from "../hooks/hooks.ts";
import { type HookProblem, hookProblems } from "../hooks/problems.ts";
import type { Host } from "../host/host.ts";
import { inQuotes } from "../host/values/text.ts";
import type { Settings } from "../settings/settings.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { bad, type Finding, good, type Result } from "./finding.ts";

function examineHook(host: Host, hook: Hook, rigs: readonly Rig[], problem: HookProblem | undefined): Result {
  const { name, run, on, rig } = hook;
  if (problem) return bad(problem.message, problem.hint);
  if (run && !programOf(host, run[0] ?? ""))
    return bad(`${name} was not found, or is not executable`, `Install it, or correct ${host.paths.settings}.`);
  const isIdle = rig !== undefined && !rigs.some((each) => each.name.toLowerCase() === rig.toLowerCase());
  return good(`${name} on ${on.join(", ")}`, isIdle ? `No rig is called ${inQuotes(rig)}, so it never runs.` : null);
}

/** Calls no hook. Without `rigs` the database may be missing or damaged, so it is not read. */
export async function examineHooks(host: Host, settings: Settings, rigs: readonly Rig[]): Promise<Finding[]> {
  const problems = rigs.length > 0 ? await hookProblems(host, null) : [];
  return hooksIn(settings).map((hook) => {
    const problem = problems.find((each) => each.hook === hook.number);
    return { name: `hook ${hook.number}`, ...examineHook(host, hook, rigs, problem) };
  });
}
