import { existsSync } from "node:fs";
import { join } from "node:path";
import { readConfig, remotesOf } from "../git/config.ts";
import { Git } from "../git/git.ts";
import { type Checkout, checkoutAtTop, findCheckout } from "../git/repository.ts";
import { refusal } from "../host/errors.ts";
import { realPath } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { isInside } from "../host/paths.ts";
import { inQuotes } from "../host/values/text.ts";
import { hasRecords } from "../store/database/database.ts";
import { allRigs, type Rig, rigByName } from "../store/repositories/rigs.ts";
import { allWorkspaces } from "../store/repositories/workspaces.ts";
import { identityOf } from "./identity.ts";

export interface Location {
  readonly checkout: Checkout;
  /** Whether the checkout is a rig or one of its worktrees. Otherwise it is a client of `rigs`. */
  readonly sharesRig: boolean;
  readonly rigs: readonly Rig[];
}

const names = (rigs: readonly Rig[]): string => rigs.map(({ name }) => name).join(", ");

const knownRigs = (host: Host): Rig[] => (hasRecords(host) ? allRigs(host) : []);

/** Finds the rigs that a folder belongs to by its git dir or its remotes, never by its name. */
export async function locate(host: Host, folder: string): Promise<Location | undefined> {
  const rigs = knownRigs(host);
  const ownerOf = ({ commonDir }: Checkout): Rig | undefined =>
    rigs.find(({ path }) => realPath(join(path, ".git")) === realPath(commonDir));
  // Most commands run at the top of a rig or a workspace, where git need not be started to search.
  const top = checkoutAtTop(folder);
  const checkout = top && ownerOf(top) ? top : await findCheckout(host.env, folder);
  if (!checkout) return undefined;
  const owner = ownerOf(checkout);
  if (owner) return { checkout, sharesRig: true, rigs: [owner] };
  const remotes = remotesOf(await readConfig(new Git(host.env, { gitDir: checkout.gitDir })));
  const identities = remotes.map(({ url }) => identityOf(url, checkout.root ?? realPath(checkout.commonDir)));
  return { checkout, sharesRig: false, rigs: rigs.filter(({ identity }) => identities.includes(identity)) };
}

/** Git finds nothing from a workspace whose rig is gone. That rig cannot be bound, and its refusal gives the repair. */
export function lostRigOf(host: Host, folder: string): Rig | undefined {
  const rigId = allWorkspaces(host).find(({ path }) => isInside(folder, path))?.rigId;
  return allRigs(host).find(({ id, path }) => id === rigId && !existsSync(join(path, ".git/HEAD")));
}

export function rigNamed(host: Host, name: string): Rig {
  const rig = rigByName(host, name);
  if (rig) return rig;
  const known = allRigs(host);
  const hint = known.length > 0 ? `The rigs are: ${names(known)}.` : "Register one with `slipway init`.";
  throw refusal("unknown_rig", `No rig is called ${inQuotes(name)}.`, hint);
}

/** There is no default rig, even when only one is registered. */
export function rigAt(folder: string, location: Location | undefined): Rig {
  const [rig, ...others] = location?.rigs ?? [];
  if (!rig) {
    const hint = "Run `slipway init` in your clone, or name a rig with `--rig NAME` (see `slipway rig list`).";
    throw refusal("no_rig", `${folder} is not in a rig, a workspace or a client of a rig.`, hint);
  }
  if (others.length === 0) return rig;
  const message = `This clone has remotes for several rigs: ${names([rig, ...others])}.`;
  throw refusal("ambiguous_rig", message, "Name one with `--rig NAME`.");
}
