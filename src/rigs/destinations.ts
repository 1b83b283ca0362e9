// Where git really goes for a rig's canonical, once `insteadOf` and `pushInsteadOf` have had their say.

import { effectiveUrls, remotesOf } from "../git/config.ts";
import { refusal } from "../host/errors.ts";
import { shellWord } from "../host/values/text.ts";
import type { Destinations } from "../store/repositories/rigs.ts";
import { updateRig } from "../store/repositories/rigs.ts";
import { tryAddress } from "./address.ts";
import type { Binding } from "./binding.ts";

/** The identities that rules lead to. An address that no rule changes is left out, because `bind` proved it. */
export async function destinationsOf({ git, remote, rig, config }: Binding): Promise<Destinations> {
  if (![...config.keys()].some((key) => key.startsWith("url."))) return { fetch: [], push: [] };
  const own = remotesOf(config).find(({ name }) => name === remote);
  const identities = async (direction: keyof Destinations): Promise<string[]> =>
    (await effectiveUrls(git, remote, direction))
      .filter((url) => url !== own?.url)
      .map((url) => tryAddress(url, rig.path)?.identity ?? "an unreadable address");
  const [fetch, push] = await Promise.all([identities("fetch"), identities("push")]);
  return { fetch, push };
}

/** A sentence on the first rule that leads neither to the canonical nor to an accepted place. */
export async function newRedirection(binding: Binding, accepted: Destinations): Promise<string | undefined> {
  const now = await destinationsOf(binding);
  for (const direction of ["fetch", "push"] as const) {
    const stray = now[direction].find((to) => to !== binding.rig.identity && !accepted[direction].includes(to));
    if (stray) return `Git's configuration now redirects a ${direction} to ${stray}.`;
  }
  return undefined;
}

/** Takes today's rules, such as a mirror's, as the user's set-up. */
export async function recordDestinations(binding: Binding): Promise<void> {
  updateRig(binding.host, binding.rig.id, { destinations: await destinationsOf(binding) });
}

export async function refuseRedirection(binding: Binding): Promise<void> {
  const { name, identity, destinations } = binding.rig;
  const change = await newRedirection(binding, destinations);
  if (!change) return;
  const hint = `Remove that insteadOf or pushInsteadOf rule, or accept it with \`slipway rig sync ${shellWord(name)}\`.`;
  throw refusal("conflicting_binding", `The rig ${name} belongs to ${identity}. ${change}`, hint);
}
