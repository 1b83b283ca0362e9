// Which of the paths that an update changed make the workspace's installed dependencies stale.
import { matcherOf } from "../../checks/policy/patterns.ts";
import { policyOf } from "../../checks/policy/policy-of.ts";
import type { Policy } from "../../checks/policy/types.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip } from "../../rigs/canonical.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";

const LOCK = /(^|\/)([^/]*\.lockb?|[^/]*-lock\.(json|yaml)|npm-shrinkwrap\.json|[^/]*requirements[^/]*\.txt)$/;
/** These tools fetch what they lack whenever they run. */
const FETCHES = /^\s*(cargo fetch|go mod download|go version)\b/;
const SELF_SERVED = /(^|\/)(Cargo\.(toml|lock)|build\.rs|go\.(mod|sum|work))$/;

export function staleAmong({ toolchain, caches }: Policy, paths: readonly string[]): string[] {
  if (!toolchain || toolchain.run.split(/&&|[;\n]/).every((command) => FETCHES.test(command) || !command.trim()))
    return [];
  // Without a lock file, the manifests in a cache's key say what is installed.
  const keys = caches.flatMap(({ key }) => (key.some((entry) => LOCK.test(entry)) ? [] : key));
  const isKey = keys.length > 0 ? matcherOf(keys, (path) => paths.includes(path)) : () => false;
  return paths.filter((path) => (LOCK.test(path) || isKey(path)) && !SELF_SERVED.test(path));
}

export async function staleFiles(binding: Binding, { target }: Workspace, paths: readonly string[]): Promise<string[]> {
  const tip = paths.length > 0 ? await knownTip(binding, target) : undefined;
  const state = tip ? await policyOf(binding, tip) : undefined;
  return state?.kind === "valid" ? staleAmong(state.policy, paths) : [];
}
