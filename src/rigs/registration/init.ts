import { existsSync } from "node:fs";
import { basename } from "node:path";
import { requireGit } from "../../git/version.ts";
import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { type Rig, updateRig } from "../../store/repositories/rigs.ts";
import { addressOf, chooseRemote } from "../address.ts";
import { type Clone, openClone } from "../clone.ts";
import { type Location, locate } from "../locate.ts";
import { addUrl } from "./add-url.ts";
import { mainLine } from "./branch.ts";
import { hostCanonical } from "./hosted.ts";
import { alreadyRegistered, chooseName, type Registration, registerOnce, sameAgain, type Wishes } from "./register.ts";

export interface InitOptions extends Wishes {
  /** Land on this remote of the client. Without it, Slipway hosts the canonical. */
  readonly remote?: string;
}

/** The rig that the clone has already. A second one would make every command in it ambiguous. */
function knownRig(location: Location | undefined, identity: string | undefined): Rig | undefined {
  const [first, ...others] = location?.rigs ?? [];
  if (!first) return undefined;
  if (identity === undefined) {
    const rig = others.length === 0 ? first : location?.rigs.find(({ hosted }) => hosted);
    if (rig) return rig;
    throw refusal("ambiguous_rig", "This clone has remotes for several rigs.", "Name one with `--remote NAME`.");
  }
  const rig = location?.rigs.find((candidate) => candidate.identity === identity);
  if (rig) return rig;
  throw alreadyRegistered(first, `for this clone, with the canonical ${first.url}`);
}

async function registerFor(host: Host, client: Clone, options: InitOptions): Promise<Registration> {
  const { root, config } = client;
  const remote = options.remote === undefined ? undefined : chooseRemote(config, root, options.remote);
  const address = remote && addressOf(remote.url, root);
  const location = await locate(host, root);
  const known = knownRig(location, address?.identity);
  if (known) {
    const again = sameAgain(known, options);
    if (location?.sharesRig || (known.client && existsSync(known.client))) return again;
    updateRig(host, known.id, { client: root });
    return { ...again, rig: { ...known, client: root } };
  }
  const name = chooseName(host, options.name, basename(root));
  const canonical =
    address ?? (await hostCanonical(host, client, { name, ...(await mainLine(client, root, options.branch)) }));
  return addUrl(host, canonical, { name, branch: options.branch }, client);
}

/** Gives the clone that holds a folder a rig in the Slipway home. The clone's files, index and HEAD are only read. */
export async function initRig(host: Host, folder: string, options: InitOptions): Promise<Registration> {
  // An old git would misread the clone, before the registration has asked.
  await requireGit(host.env);
  const client = await openClone(host, folder);
  return registerOnce(host, () => registerFor(host, client, options));
}
