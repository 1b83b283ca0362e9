import { basename } from "node:path";
import { MODE, type TreeEntry } from "../../git/objects/trees.ts";
import { digest, oneLine } from "../../host/values/text.ts";
import { type Check, POLICY_FILE, type Policy, type PolicyStep } from "../policy/types.ts";
import type { TrialRequest } from "../trial-types.ts";
import { filesOfCommand } from "./command-files.ts";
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
const shapesCheckout = ({ mode, path }: TreeEntry): boolean =>
  mode === MODE.submodule || [".gitattributes", ".gitmodules"].includes(basename(path));

/** No `content` when `inputs` cannot stand for the tree: a mistyped glob must not let a pass stand for ever. */
function readInputs(tree: LinkedTree, { toolchain, caches }: Policy, { name, run, inputs = [] }: Check) {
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
  const implied = [...filesOfCommand(`${toolchain?.run ?? ""}\n${run}`), ...caches.flatMap(({ key }) => key)];
  const content = [named.files, namedFiles(tree, implied, except).files, tree.entries.filter(shapesCheckout)];
  return { warnings, content };
}

export async function verdictKeys({ binding, executor, policy, target, tree }: TrialRequest): Promise<Keyed[]> {
  const describe = ({ run, network, timeoutMs, writes }: PolicyStep): unknown => [
    run,
    network,
    timeoutMs,
    writes,
    resolvedPrograms(run, executor.path),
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
  const steps = policy.checks.map(describe);
  return policy.checks.map((check, index) => {
    const read = linked && check.inputs && readInputs(linked, policy, check);
    // A check finds what the ones before it left in the place.
    const key = digest([shared, check.name, steps.slice(0, index + 1), read?.content ?? tree, check.keyedOn]);
    return { check, key, warnings: read?.warnings ?? [] };
  });
}
