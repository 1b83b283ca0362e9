import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { remotesOf } from "../../git/config.ts";
import { Git } from "../../git/git.ts";
import { updateRefs } from "../../git/history/history.ts";
import { addRemote, copyToBare } from "../../git/remote/clones.ts";
import { copyLfsObjects } from "../../git/remote/lfs.ts";
import { guardPushes } from "../../git/remote/push-guard.ts";
import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { firstFree } from "../../host/values/text.ts";
import { type Address, addressOf, tryAddress } from "../address.ts";
import { type Clone, requireWholeHistory } from "../clone.ts";
import { buildAside } from "./drafts.ts";

export const HOSTED_REMOTE = "slipway";

/** The hosted canonical that a clone points to from an earlier registration. */
export function hostedFolderOf(host: Host, { config, root }: Clone): string | undefined {
  const remote = remotesOf(config).find(({ name }) => name === HOSTED_REMOTE);
  if (!remote) return undefined;
  const identity = tryAddress(remote.url, root)?.identity;
  if (identity && dirname(identity) === host.paths.canonicals) return identity;
  throw refusal(
    "remote_taken",
    `${root} already has a remote called ${HOSTED_REMOTE}, and this Slipway home does not host it.`,
    `Land on it with \`--remote ${HOSTED_REMOTE}\`, or free the name: \`git remote rename ${HOSTED_REMOTE} old\`.`,
  );
}

/** Gives a clone a bare canonical in the Slipway home, as its remote `slipway`. One that it has already is kept. */
export async function hostCanonical(
  host: Host,
  clone: Clone,
  { name, branch, commit }: { name: string; branch: string; commit: string },
): Promise<Address> {
  const folderOf = (stem: string): string => join(host.paths.canonicals, `${stem}.git`);
  const known = hostedFolderOf(host, clone);
  const folder = known ?? folderOf(firstFree(name, (stem) => existsSync(folderOf(stem))));
  if (!existsSync(folder)) {
    requireWholeHistory(clone);
    await buildAside(host, folder, async (draft) => {
      await copyToBare(new Git(host.env, { cwd: "/" }), { source: clone.commonDir, commit, branch, folder: draft });
      copyLfsObjects(clone.commonDir, draft);
    });
    await updateRefs(clone.git, { [`refs/remotes/${HOSTED_REMOTE}/${branch}`]: commit });
  }
  await guardPushes(new Git(host.env, { gitDir: folder }), folder, branch);
  if (!known) await addRemote(clone.git, HOSTED_REMOTE, folder);
  return addressOf(folder, "/");
}
