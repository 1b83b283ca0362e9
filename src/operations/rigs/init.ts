import { styleForForge } from "../../doctor/forge-findings.ts";
import { bind } from "../../rigs/binding.ts";
import { initRig } from "../../rigs/registration/init.ts";
import { rigData } from "../../rigs/view.ts";
import { startPolicyWorkspace } from "../../workspaces/start/policy-workspace.ts";
import type { Context, Watch } from "../context.ts";

export interface InitInput {
  readonly remote?: string;
  readonly name?: string;
  readonly branch?: string;
}

/** Progress says what the starter policy was made from. */
export async function init({ host, cwd }: Context, input: InitInput, watch: Watch<{ policyFrom: string }> = {}) {
  const { rig, created } = await initRig(host, cwd, input);
  const binding = await bind(host, rig);
  const policy = await startPolicyWorkspace(binding, await styleForForge(binding));
  if (policy?.from) watch.onProgress?.({ policyFrom: policy.from });
  return { ...rigData(rig), created, policy: policy ? { item: policy.item, path: policy.path } : null };
}
