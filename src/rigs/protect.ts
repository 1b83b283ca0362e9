import { join } from "node:path";
import { Git } from "../git/git.ts";
import { hasBranchGuard, installBranchGuard, removeBranchGuard, whyUnguarded } from "../git/refs/branch-guard.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { withLock } from "../store/processes/locks.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import type { Binding } from "./binding.ts";
import { headLock } from "./fast-forward.ts";

export interface Protection {
  readonly protected: boolean;
  readonly changed: boolean;
  /** Why a guard that is installed does not fire. */
  readonly reason?: string;
}

/** The proof locks the branch for a moment, so no fast-forward may run beside it. */
const alone = <T>(host: Host, rig: Rig, body: () => Promise<T>): Promise<T> =>
  withLock(host, headLock(rig), () => withLock(host, `config-${rig.id}`, body));

export async function protectionOf({ host, rig, git, gitDir }: Binding): Promise<Protection> {
  if (!hasBranchGuard(gitDir)) return { protected: false, changed: false };
  const reason = await alone(host, rig, () => whyUnguarded(git, gitDir, rig.branch));
  return { protected: reason === undefined, changed: false, reason };
}

export function protectRig({ host, rig, git, gitDir, remote }: Binding): Promise<Protection> {
  return alone(host, rig, async () => {
    const wasThere = hasBranchGuard(gitDir);
    try {
      await installBranchGuard(git, gitDir, { branch: rig.branch, remote });
      const reason = await whyUnguarded(git, gitDir, rig.branch);
      if (reason === undefined) return { protected: true, changed: !wasThere };
      const message = `The rig ${rig.name} is not protected, because the hook did not fire: ${reason}`;
      throw refusal("cannot_protect", message, "Remove that cause, then run `slipway protect` again.");
    } catch (error) {
      if (!wasThere) await removeBranchGuard(git, gitDir);
      throw error;
    }
  });
}

/** Takes no binding, so that a rig whose remote is broken can still be let go. */
export async function unprotectRig(host: Host, rig: Rig): Promise<Protection> {
  const gitDir = join(rig.path, ".git");
  const changed = hasBranchGuard(gitDir);
  if (changed) await alone(host, rig, () => removeBranchGuard(new Git(host.env, { gitDir }), gitDir));
  return { protected: false, changed };
}
