import type { Git } from "../git/git.ts";
import { storedPassword } from "../git/remote/credentials.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import type { Binding } from "../rigs/binding.ts";
import { tokenInEnvironment } from "../settings/known-forges.ts";
import { type Connection, connect, type Purpose } from "./connection.ts";
import { tokenHint } from "./errors.ts";
import type { Forge, ForgeKind } from "./forge.ts";
import { type Site, siteOf } from "./site.ts";

/** Loaded on demand, since each brings a library. */
const ADAPTERS: Record<ForgeKind, () => Promise<(connection: Connection) => Forge>> = {
  gitea: async () => (await import("./gitea/adapter.ts")).createGitea,
  github: async () => (await import("./github/adapter.ts")).createGitHub,
  gitlab: async () => (await import("./gitlab/adapter.ts")).createGitLab,
};

/** From the forge's variables, else from git's credential helpers. */
export async function tokenFor(host: Host, git: Git, site: Site): Promise<string | undefined> {
  const token =
    tokenInEnvironment(host, { variables: site.variables ?? [] }) ??
    (await storedPassword(git, `${site.url}/${encodeURI(site.slug)}.git`));
  // An HTTP library would quote such a value in its error.
  if (token === undefined || /^[ -~]+$/.test(token)) return token;
  throw refusal("forge_denied", `The token for ${site.url} holds a character that no token has.`, tokenHint(site));
}

export async function openForge(connection: Connection): Promise<Forge> {
  const create = await ADAPTERS[connection.site.kind]();
  return create(connection);
}

export const connectTo = async (host: Host, git: Git, site: Site, purpose?: Purpose): Promise<Connection> =>
  connect(site, await tokenFor(host, git, site), host, purpose);

export const forgeAt = async (host: Host, git: Git, site: Site, purpose?: Purpose): Promise<Forge> =>
  openForge(await connectTo(host, git, site, purpose));

export async function forgeOf(binding: Binding, purpose?: Purpose): Promise<Forge | undefined> {
  const site = await siteOf(binding);
  return site && forgeAt(binding.host, binding.git, site, purpose);
}

export async function requireForge(binding: Binding, purpose?: Purpose): Promise<Forge> {
  const forge = await forgeOf(binding, purpose);
  if (forge) return forge;
  const { rig, host } = binding;
  throw refusal(
    "no_forge",
    `The canonical of ${rig.name}, ${rig.url}, is not on a forge that Slipway can identify.`,
    `For a self-hosted one, add a [[forge]] with its kind and url to ${host.paths.settings}; see docs/forges.md.`,
  );
}
