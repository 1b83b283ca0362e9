// These act on the named rig, else on those of the caller's folder, else on all.
import { EXIT, explain, refusal } from "../../host/errors.ts";
import { bind } from "../../rigs/binding.ts";
import { locate, rigNamed } from "../../rigs/locate.ts";
import { syncRig } from "../../rigs/sync.ts";
import { type Problem, verifyRig } from "../../rigs/verify.ts";
import { rigData } from "../../rigs/view.ts";
import { allRigs, type Rig } from "../../store/repositories/rigs.ts";
import type { Context, Watch } from "../context.ts";

type Named = { readonly name?: string };

async function chosenRigs({ host, cwd, rigName }: Context, { name = rigName }: Named): Promise<readonly Rig[]> {
  if (name !== undefined) return [rigNamed(host, name)];
  const here = (await locate(host, cwd))?.rigs;
  const rigs = here?.length ? here : allRigs(host);
  if (rigs.length === 0) throw refusal("no_rig", "No rig is registered.", "Run `slipway init` in your clone.");
  return rigs;
}

export async function verifyRigs(
  context: Context,
  input: Named,
  watch: Watch<{ rig: string; problems: readonly Problem[] }> = {},
) {
  const problems: Problem[] = [];
  for (const rig of await chosenRigs(context, input)) {
    const found = await verifyRig(context.host, rig);
    watch.onProgress?.({ rig: rig.name, problems: found });
    problems.push(...found);
  }
  return { ok: problems.length === 0, problems };
}

/** In progress, `noVerdict` says that the host or the canonical failed. */
export async function syncRigs(context: Context, input: Named, watch: Watch<{ rig: string; noVerdict: boolean }> = {}) {
  const chosen = await chosenRigs(context, input);
  const rigs = [];
  for (const each of chosen) {
    let noVerdict = false;
    try {
      const { rig, moved, reason } = await syncRig(await bind(context.host, each));
      rigs.push({ ...rigData(rig), moved, reason: reason ?? null });
    } catch (error) {
      // One rig's trouble must not keep the others from syncing.
      if (chosen.length === 1) throw error;
      rigs.push({ ...rigData(each), moved: false, reason: explain(error).message });
      noVerdict = explain(error).exit === EXIT.noVerdict;
    }
    watch.onProgress?.({ rig: each.name, noVerdict });
  }
  return { rigs };
}
