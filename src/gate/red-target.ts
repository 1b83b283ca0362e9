// Whether a rig's branch is red. A queue forgets that once it is empty, so what its probes find is also stored.
import { CHECKOUT, TOOLCHAIN } from "../checks/policy/types.ts";
import type { Outcome } from "../checks/trial-types.ts";
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { inQuotes, printable, shortSha, someOf } from "../host/values/text.ts";
import { database } from "../store/database/database.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { setRedness, tipOf } from "../store/repositories/tips.ts";
import type { Target } from "./candidates/target.ts";

export interface RedView {
  /** The tip that failed. The branch may have moved since, and then nothing is known of it. */
  readonly commit: string;
  readonly checks: readonly string[];
  /** The telling output of the first of them. */
  readonly summary: string;
  readonly message: string;
  readonly hint: string;
}

/** A probe of a tip that the branch has left says nothing of it now. */
function record({ binding: { host, rig }, branch, tip }: Target, check: string, outcome: Outcome): void {
  database(host).transaction(() => {
    const known = branch === rig.branch ? tipOf(host, rig.id) : undefined;
    if (known?.commit !== tip) return;
    const { commit, checks = [] } = known.failure ?? {};
    if (outcome.kind === "failed") {
      const others = commit === tip ? checks.filter(({ name }) => name !== outcome.check) : [];
      setRedness(host, rig.id, { commit: tip, checks: [...others, { name: outcome.check, summary: outcome.summary }] });
    } else if (outcome.kind === "passed" && commit) {
      const left = checks.filter(({ name }) => ![check, TOOLCHAIN, CHECKOUT].includes(name));
      setRedness(host, rig.id, left.length > 0 ? { commit, checks: left } : null);
    }
  });
}

/** Never throws, since the queue needs the probe's answer even when the store is full. */
export function noteProbe(target: Target, check: string, outcome: Outcome): void {
  try {
    record(target, check, outcome);
  } catch (error) {
    target.binding.host.warn(
      `What ${target.branch} gave for ${inQuotes(check)} was not stored: ${explain(error).message}`,
    );
  }
}

export function redView(host: Host, { id, branch }: Rig): RedView | null {
  const known = tipOf(host, id);
  if (!known?.failure) return null;
  const { commit, checks } = known.failure;
  const names = checks.map(({ name }) => name);
  const failed = `${someOf(names.map(inQuotes))} at ${shortSha(commit)}`;
  const wording =
    commit === known.commit
      ? {
          message: `${branch} itself fails ${failed}.`,
          hint: "Work that fails the same check is held, and not blamed. Land a fix, or run `slipway resume` once the cause is gone.",
        }
      : {
          message: `${branch} failed ${failed}, and has moved since.`,
          hint: "The next landing shows whether it is mended. If you know that it is, run `slipway resume`.",
        };
  return { commit, checks: names, summary: printable(checks[0]?.summary ?? ""), ...wording };
}
