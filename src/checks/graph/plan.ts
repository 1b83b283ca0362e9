// Which checks of a graph have a pass that stands on a tree. Nothing runs here.
// A pass stands when its key is the same, the tracked files that it read are the same, and so are its makers: the
// toolchain step and the checks that it needs. Where only the makers differ, run.ts compares the files that they made.
import { submittedHeads } from "../../git/history/work.ts";
import { indexTree, type TreeIndex } from "../../git/objects/tree-index.ts";
import { digest } from "../../host/values/text.ts";
import { type Basis, type VerdictRecord, verdictsFor, verdictsForEach } from "../../store/queue/verdicts.ts";
import { type Wanted, wantedCaches } from "../caches/plan.ts";
import { TOOLCHAIN } from "../policy/types.ts";
import { holdsIn } from "../reads/tracked.ts";
import type { TrialRequest } from "../trial-types.ts";
import { historyOf, KEEP_VERDICTS_MS, type Occasion, type Reuse, standingPass } from "../verdicts/history.ts";
import { graphKeys } from "../verdicts/key.ts";
import { chosenFrom, expand, type Group, type Member } from "./expand.ts";
import { hasOutput } from "./kept.ts";

export interface Planned {
  readonly name: string;
  readonly key: string;
  readonly isTraced: boolean;
  /** Its verdicts on trees that are the same in the tracked files that those runs read, oldest first. */
  readonly history: VerdictRecord[];
}

export interface PlannedCheck extends Planned, Member {
  /** How old a pass may be. */
  readonly maxAgeMs: number;
}

export interface GraphPlan {
  readonly occasion: Occasion;
  readonly reuse: Reuse;
  readonly index: TreeIndex;
  readonly wanted: readonly Wanted[];
  /** Also where the policy has none, since the caches are then all that the checks start from. */
  readonly toolchain: Planned;
  /** Each after those that it needs. */
  readonly checks: readonly PlannedCheck[];
  /** Why `trace` has no effect here. */
  readonly noTrace: string | undefined;
  readonly warnings: readonly string[];
}

async function whyNoTrace({ executor, policy }: TrialRequest): Promise<string | undefined> {
  if (!policy.checks.some(({ trace }) => trace)) return undefined;
  return executor.whyNoTrace ? executor.whyNoTrace() : `the ${executor.name} executor cannot trace`;
}

export async function planGraph(request: TrialRequest, reuse: Reuse): Promise<GraphPlan> {
  const { binding, executor, policy, commit, base, tree, only } = request;
  const [index, heads, wanted, noTrace] = await Promise.all([
    indexTree(binding.git, tree),
    submittedHeads(binding.git, commit, base),
    wantedCaches(binding, executor, policy, tree),
    whyNoTrace(request),
  ]);
  const occasion = { ...request, heads: Promise.resolve(heads) };
  const groups = expand(policy, index);
  const keys = await graphKeys(request, { groups, index, wanted, mayTrace: noTrace === undefined });
  function holds(record: VerdictRecord): boolean {
    const { reads = [], whole } = record.basis;
    if (whole) return whole.tree === tree && record.base === base && record.heads === heads;
    return reads.every((read) => holdsIn(index, read));
  }

  const members = chosenFrom(groups, only).map((member) => ({ ...member, ...keys.of(member) }));
  const stored = verdictsForEach(
    binding.host,
    members.map(({ key }) => key),
  );
  const checks: PlannedCheck[] = [];
  for (const member of members) {
    const { name, group, key, isTraced } = member;
    const all = stored.get(key) ?? [];
    const records = isTraced ? all : await historyOf(occasion, { check: group.check, key }, all);
    // A probe asks how one check does today, and takes what that needs as it finds it.
    const isOnlyNeeded = only !== undefined && !only.includes(name) && reuse.caches;
    const maxAgeMs = member.flaw || group.check.mustRun ? 0 : isOnlyNeeded ? KEEP_VERDICTS_MS : reuse.maxAgeMs;
    checks.push({ ...member, history: records.filter(holds), maxAgeMs });
  }
  const history = verdictsFor(binding.host, keys.toolchain.key).filter(holds);
  const toolchain = { ...keys.toolchain, name: TOOLCHAIN, history };
  const untraced = noTrace ? [`Checks depend on the whole tree, or their \`inputs\`, because ${noTrace}.`] : [];
  return { occasion, reuse, index, wanted, toolchain, checks, noTrace, warnings: [...untraced, ...keys.warnings] };
}

/** Those since its last failure. */
export const passesOf = ({ history }: Planned): VerdictRecord[] =>
  history.slice(history.findLastIndex(({ verdict }) => verdict !== "passed") + 1);

/** What a check's verdict says of its makers, given the passes of all that it needs. */
export function makersOf(plan: GraphPlan, { isTraced, group }: PlannedCheck, needs: string): Basis {
  if (isTraced) return { toolchain: passesOf(plan.toolchain).at(-1)?.sequence ?? -1, needs };
  // With no `needs`, `inputs` stands for all that the checks above have read too.
  return group.check.inputs && group.check.needs ? { needs } : {};
}

/** The verdicts that speak of this very run. */
export function verdictsOn(plan: GraphPlan, check: PlannedCheck, needs: string): VerdictRecord[] {
  const toolchains = passesOf(plan.toolchain).map(({ sequence }) => sequence);
  return check.history.filter(
    ({ basis }) => (basis.needs ?? needs) === needs && (!basis.toolchain || toolchains.includes(basis.toolchain)),
  );
}

export const isUsable = ({ occasion }: GraphPlan, { group }: Member, { basis }: VerdictRecord): boolean =>
  !group.isNeeded || hasOutput(occasion, basis);

export function standingFor(plan: GraphPlan, check: PlannedCheck, needs: string): VerdictRecord | undefined {
  if (plan.toolchain.history.at(-1)?.verdict === "failed") return undefined;
  const pass = standingPass(verdictsOn(plan, check, needs), check.maxAgeMs);
  return pass && isUsable(plan, check, pass) ? pass : undefined;
}

export const isFlaky = (plan: GraphPlan, check: PlannedCheck, needs: string): boolean =>
  ["passed", "failed"].every((kind) => verdictsOn(plan, check, needs).some(({ verdict }) => verdict === kind));

export const nameForOutputs = (passes: readonly Basis[]): string =>
  digest(passes.flatMap(({ output, kept }) => (output === "kept" ? [kept] : [])));

/** The pass of every check, when each has one that stands. */
export function standingPasses(plan: GraphPlan): Map<string, VerdictRecord> | undefined {
  const passes = new Map<string, VerdictRecord>();
  const names = new Map<Group, string>();
  for (const check of plan.checks) {
    const { group } = check;
    const needed = (): Basis[] =>
      group.needs.flatMap(({ members }) => members.flatMap(({ name }) => passes.get(name)?.basis ?? []));
    const needs = names.get(group) ?? nameForOutputs(needed());
    names.set(group, needs);
    const pass = standingFor(plan, check, needs);
    if (!pass) return undefined;
    passes.set(check.name, pass);
  }
  return passes;
}
