import type { TreeIndex } from "../../git/objects/tree-index.ts";
import { MODE, type TreeEntry } from "../../git/objects/trees.ts";
import { digest, oneLine } from "../../host/values/text.ts";
import type { Wanted } from "../caches/plan.ts";
import type { Group, Member } from "../graph/expand.ts";
import { type Check, POLICY_FILE, type Policy, type PolicyStep } from "../policy/types.ts";
import type { TrialRequest } from "../trial-types.ts";
import { filesOfCommand, textOf, VERSION_FILES } from "./command-files.ts";
import { type LinkedTree, readLinkedTree } from "./linked-tree.ts";
import { machineKey } from "./machine.ts";
import { existsIn, namedFiles } from "./named-files.ts";
import { resolvedPrograms } from "./programs.ts";

export interface Keyed {
  readonly check: Check;
  /** A name for all that the verdict depends on, except the base and the submitted commits. */
  readonly key: string;
  readonly warnings: readonly string[];
}

/** These change what other paths hold once checked out, so they count among any check's inputs. */
const SHAPING = /(^|\/)\.git(attributes|modules)$/;
const shapesCheckout = ({ mode, path }: TreeEntry): boolean => mode === MODE.submodule || SHAPING.test(path);

/** No `content` when `inputs` cannot stand for the tree: a mistyped glob must not let a pass stand for ever. */
function readInputs(tree: LinkedTree, { toolchain, caches }: Policy, check: Check) {
  const { name, inputs = [] } = check;
  const negated = inputs.filter((entry) => entry.startsWith("!") && !existsIn(tree, entry.split("/")[0] ?? ""));
  const wanted = inputs.filter((entry) => !negated.includes(entry));
  const except = negated.map((entry) => entry.slice(1));
  const named = namedFiles(tree, wanted.length > 0 ? wanted : ["**"], except);
  const unmatched = [...named.unmatched, ...namedFiles(tree, except).unmatched.map((entry) => `!${entry}`)];
  const warnings = unmatched.map(
    (entry) =>
      `"${oneLine(entry)}" in the inputs of the check "${name}" matches nothing. Correct it in ${POLICY_FILE}.`,
  );
  if (named.files.length === 0 || named.leavesTree) return { warnings };
  // When every check is reused the toolchain step does not run, so what it reads counts for each of them.
  const implied = [...filesOfCommand(`${textOf(toolchain)}\n${textOf(check)}`), ...caches.flatMap(({ key }) => key)];
  const content = [named.files, namedFiles(tree, implied, except).files, tree.entries.filter(shapesCheckout)];
  return { warnings, content };
}

async function keyParts({ binding, executor, policy, target, tree }: TrialRequest) {
  const describe = (step: PolicyStep): unknown => [
    step.run,
    step.network,
    step.timeoutMs,
    step.writes,
    resolvedPrograms(textOf(step), executor.path),
    ...[step.env, step.services].filter(Boolean),
  ];
  const { toolchain } = policy;
  // Caches decide what a check finds, so a policy that changes only them is still tried.
  const caches = [policy.caches.map(({ key, paths, partial }) => [key, paths, partial]), toolchain?.skipOnCacheHit];
  const shared = digest([
    binding.rig.id,
    target,
    machineKey(binding, executor),
    toolchain && describe(toolchain),
    caches,
  ]);
  const linked = policy.checks.some(({ inputs }) => inputs) ? await readLinkedTree(binding.git, tree, []) : undefined;
  function declared(check: Check): { content: unknown; warnings: readonly string[] } {
    const read = linked && check.inputs && readInputs(linked, policy, check);
    return { content: read?.content ?? tree, warnings: read?.warnings ?? [] };
  }
  return { describe, shared, declared };
}

/** For checks in a row. */
export async function verdictKeys(request: TrialRequest): Promise<Keyed[]> {
  const { describe, shared, declared } = await keyParts(request);
  const { checks } = request.policy;
  const steps = checks.map(describe);
  return checks.map((check, index) => {
    const { content, warnings } = declared(check);
    // A check finds what the ones before it left in the place.
    return { check, key: digest([shared, check.name, steps.slice(0, index + 1), content, check.keyedOn]), warnings };
  });
}

interface Graph {
  readonly groups: readonly Group[];
  readonly index: TreeIndex;
  readonly wanted: readonly Wanted[];
  readonly mayTrace: boolean;
}

/** The key of a traced step leaves the tree out: each of its verdicts says what it read. */
export async function graphKeys(request: TrialRequest, { groups, index, wanted, mayTrace }: Graph) {
  const { describe, shared, declared } = await keyParts(request);
  const traces = ({ trace, perform }: Check): boolean => mayTrace && trace === true && !perform;
  const checkout = [...index.entries.values()]
    .filter(({ path }) => SHAPING.test(path) || VERSION_FILES.includes(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const steps = new Map(groups.map((group) => [group, digest([describe(group.check), group.check.each])]));
  const warnings: string[] = [];
  const keys = new Map<Group, string>();
  for (const group of groups) {
    const { check, needs } = group;
    // No trace shows that a variable was read.
    const namesBase = check.readsBase ?? textOf(check).includes("SLIPWAY_BASE");
    const read = traces(check) ? { content: [checkout, namesBase && request.base], warnings: [] } : declared(check);
    const made = [...needs, group].map((each) => steps.get(each));
    keys.set(group, digest([shared, request.executor.overlays, made, traces(check), read.content, check.keyedOn]));
    warnings.push(...read.warnings);
  }
  const isTraced = groups.some(({ check }) => traces(check));
  const toolchain = digest([shared, wanted.map(({ key, maker }) => [key, maker]), isTraced ? checkout : request.tree]);
  return {
    warnings,
    toolchain: { key: toolchain, isTraced },
    of: ({ name, group }: Member) => ({ key: digest([keys.get(group), name]), isTraced: traces(group.check) }),
  };
}
