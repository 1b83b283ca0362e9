import { SlipwayError } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { projectOfRig } from "../../store/apps/projects.ts";
import { extend } from "./built-in.ts";
import { policyId, readPolicy } from "./policy.ts";
import type { PolicyState } from "./types.ts";

/** The policy's id in a project's tree that has no file of its own. */
const BUILT_IN = "built-in";

const isProject = ({ host, rig }: Binding): boolean => projectOfRig(host, rig.id) !== undefined;

/** What judges a commit or a tree of this rig. */
export async function policyOf(binding: Binding, treeish: string): Promise<PolicyState> {
  if (!isProject(binding)) return readPolicy(binding.git, treeish);
  const own = await readPolicy(binding.git, treeish, { needsCheck: false });
  if (own.kind === "invalid") return own;
  const id = own.id ?? BUILT_IN;
  try {
    return { kind: "valid", id, policy: extend(own.kind === "valid" ? own.policy : undefined) };
  } catch (error) {
    if (error instanceof SlipwayError) return { kind: "invalid", id, error };
    throw error;
  }
}

/** The `id` that `policyOf` would give, without reading the file. */
export const policyIdOf = async (binding: Binding, treeish: string): Promise<string | undefined> =>
  (await policyId(binding.git, treeish)) ?? (isProject(binding) ? BUILT_IN : undefined);
