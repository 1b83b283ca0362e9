import { promoteCaches } from "../../checks/caches/promote.ts";
import { explain } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { fastForwardRig } from "../../rigs/fast-forward.ts";
import * as landings from "../../store/queue/landings.ts";
import type { Failure } from "../../store/queue/submissions.ts";
import { treesPassedBy } from "../../store/queue/trials.ts";
import type { Target } from "../candidates/target.ts";

export type LandingResult =
  | { readonly kind: "landed"; readonly target: Target }
  /** The target moved, or the queue changed. Look again. */
  | { readonly kind: "overtaken" }
  | { readonly kind: "refused"; readonly failure: Failure };

const warnOf =
  ({ host }: Binding) =>
  (error: unknown): void =>
    host.warn(explain(error).message);

export async function follow(
  binding: Binding,
  branch: string,
  tip: string,
  hasLanded?: Promise<boolean>,
): Promise<void> {
  if (branch === binding.rig.branch) await fastForwardRig(binding, tip, hasLanded).catch(warnOf(binding));
}

/** The rig moves first, so that whoever sees `landed` also finds the work in the rig, and its caches saved. */
export async function completeLanding(
  binding: Binding,
  landing: landings.Landing,
  following: Promise<void>,
): Promise<void> {
  // A lane's checks may have run before another lane landed, and so on another tree.
  const trees = new Set([
    landing.tree,
    ...treesPassedBy(
      binding.host,
      landing.members.map(({ id }) => id),
    ),
  ]);
  const saves = [...trees].map((tree) => promoteCaches(binding, landing.target, tree).catch(warnOf(binding)));
  await Promise.all([following, ...saves]);
  landings.settleLanding(binding.host, landing);
}
