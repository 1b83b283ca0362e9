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
  /** False once the branch has moved or the queue was resumed: it was red, and nothing has shown that it still is. */
  readonly confirmed: boolean;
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
    const { commit, checks = [], resumed } = known.failure ?? {};
    if (outcome.kind === "failed") {
      const others = commit === tip && !resumed ? checks.filter(({ name }) => name !== outcome.check) : [];
      setRedness(host, rig.id, { commit: tip, checks: [...others, { name: outcome.check, summary: outcome.summary }] });
    } else if (outcome.kind === "passed" && commit) {
      const left = checks.filter(({ name }) => ![check, TOOLCHAIN, CHECKOUT].includes(name));
      setRedness(host, rig.id, left.length > 0 ? { commit, checks: left, resumed } : null);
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

function wordingOf(
  branch: string,
  failed: string,
  hasMoved: boolean,
  resumed: boolean,
): Pick<RedView, "message" | "hint"> {
  if (hasMoved)
    return {
      message: `${branch} failed ${failed}, and has moved since.`,
      hint: "The next landing shows whether it is mended. If you know that it is, run `slipway resume`.",
    };
  if (resumed)
    return {
      message: `${branch} failed ${failed}, and has not been checked since the queue was resumed.`,
      hint: "The next submission shows whether it is mended.",
    };
  return {
    message: `${branch} itself fails ${failed}.`,
    hint: "Work that fails the same check is held, and not blamed. Land a fix, or run `slipway resume` once the cause is gone.",
  };
}

export function redView(host: Host, { id, branch }: Rig): RedView | null {
  const known = tipOf(host, id);
  if (!known?.failure) return null;
  const { commit, checks, resumed = false } = known.failure;
  const hasMoved = commit !== known.commit;
  if (hasMoved && resumed) return null;
  const names = checks.map(({ name }) => name);
  const wording = wordingOf(branch, `${someOf(names.map(inQuotes))} at ${shortSha(commit)}`, hasMoved, resumed);
  const summary = printable(checks[0]?.summary ?? "");
  return { commit, confirmed: !hasMoved && !resumed, checks: names, summary, ...wording };
}
