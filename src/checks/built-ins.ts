// A project's checks are built in. They live above the gate, so the entry point hands them down on the host.
import { fault, SlipwayError } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import type { Binding } from "../rigs/binding.ts";
import { projectOfRig } from "../store/apps/projects.ts";
import { policyId, readPolicy } from "./policy/policy.ts";
import type { Policy, PolicyState } from "./policy/types.ts";
import type { TrialRequest } from "./trial-types.ts";

export interface TrialPlan {
  /** The steps that this candidate needs, each ready to run. */
  readonly policy: Policy;
  /** Keeps what a pass of the whole policy built, and drops it otherwise. */
  finish(hasPassed: boolean): void;
}

export interface BuiltIns {
  /** The built-in policy with a tree's own added. Throws a refusal when that would change a built-in step. */
  extend(own: Policy | undefined): Policy;
  plan(request: TrialRequest): Promise<TrialPlan>;
}

declare module "../host/host.ts" {
  interface Host {
    readonly builtIns?: () => Promise<BuiltIns>;
  }
}

/** The policy's id in a project's tree that has no file of its own. */
const BUILT_IN = "built-in";

const isProject = ({ host, rig }: Binding): boolean => projectOfRig(host, rig.id) !== undefined;

export function builtInsOf(host: Host): Promise<BuiltIns> {
  if (host.builtIns) return host.builtIns();
  throw fault("no_built_ins", "This process cannot run a project's built-in checks.", "Use the `slipway` command.");
}

/** What judges a commit or a tree of this rig. */
export async function policyOf(binding: Binding, treeish: string): Promise<PolicyState> {
  if (!isProject(binding)) return readPolicy(binding.git, treeish);
  const builtIns = await builtInsOf(binding.host);
  const own = await readPolicy(binding.git, treeish, { needsCheck: false });
  if (own.kind === "invalid") return own;
  const id = own.id ?? BUILT_IN;
  try {
    return { kind: "valid", id, policy: builtIns.extend(own.kind === "valid" ? own.policy : undefined) };
  } catch (error) {
    if (error instanceof SlipwayError) return { kind: "invalid", id, error };
    throw error;
  }
}

/** The `id` that `policyOf` would give, without reading the file. */
export const policyIdOf = async (binding: Binding, treeish: string): Promise<string | undefined> =>
  (await policyId(binding.git, treeish)) ?? (isProject(binding) ? BUILT_IN : undefined);
