import { existsSync } from "node:fs";
import { requireGit } from "../../git/version.ts";
import { ignore } from "../../host/debug.ts";
import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import { firstFree, shellWord } from "../../host/values/text.ts";
import { loadSettings } from "../../settings/settings.ts";
import { projectBySlug } from "../../store/apps/projects.ts";
import { withLock } from "../../store/processes/locks.ts";
import { allRigs, insertRig, type NewRig, type Rig, rigByName } from "../../store/repositories/rigs.ts";
import { bind } from "../binding.ts";
import { recordDestinations } from "../destinations.ts";
import { recordEnvironment } from "../environment.ts";

export interface Wishes {
  readonly name?: string;
  readonly branch?: string;
}

export interface Registration {
  readonly rig: Rig;
  readonly created: boolean;
}

/** One registration or removal at a time, so names, folders and identities are still free when they are taken. */
export const whileRegistering = <T>(host: Host, body: () => Promise<T>): Promise<T> => withLock(host, "rigs", body);

/** Runs a registration, and records the environment of the rig that it gives. */
export async function registerOnce(host: Host, body: () => Promise<Registration>): Promise<Registration> {
  await requireGit(host.env);
  // Read first, so that a mistake in the settings refuses the command before anything has changed.
  if (existsSync(host.paths.settings)) await loadSettings(host);
  const registration = await whileRegistering(host, body);
  await recordEnvironment(host, registration.rig);
  // A rig that was there already may be broken, which `rig verify` reports.
  const binding = await bind(host, registration.rig).catch(ignore("the rig does not bind"));
  if (binding) await recordDestinations(binding);
  return registration;
}

export const rigWithIdentity = (host: Host, identity: string): Rig | undefined =>
  allRigs(host).find((rig) => rig.identity === identity);

/** The name that was asked for, or a free one made from the repository's. */
export function chooseName(host: Host, wanted: string | undefined, repository: string): string {
  if (wanted === undefined) {
    const words = repository.replace(/\.git$/i, "").replace(/[^\p{L}\p{N}._]+/gu, "-");
    const stem = [...words.replace(/^[-._]+|-+$/g, "")].slice(0, 48).join("");
    return firstFree(stem || "rig", (name) => Boolean(rigByName(host, name) ?? projectBySlug(host, name)));
  }
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u.test(wanted) || wanted.length > 64) {
    const hint = "Use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or a digit.";
    throw refusal("bad_name", `"${wanted.slice(0, 80)}" cannot be a rig's name.`, hint);
  }
  const holder = rigByName(host, wanted);
  if (!holder && projectBySlug(host, wanted))
    throw refusal("name_taken", `The name ${wanted} is kept for the project with that slug.`, "Pick another `--name`.");
  if (!holder) return wanted;
  throw refusal("name_taken", `The rig at ${holder.path} is already called ${holder.name}.`, "Pick another `--name`.");
}

export function alreadyRegistered(rig: Rig, detail: string): Error {
  const hint = `Use that rig, or run \`slipway rig remove ${shellWord(rig.name)}\` first.`;
  return refusal("already_registered", `The rig ${rig.name} at ${rig.path} is already registered ${detail}.`, hint);
}

/** Asking again for what is there changes nothing. Asking for it with a difference is refused. */
export function sameAgain(rig: Rig, { name, branch }: Wishes): Registration {
  if (name !== undefined && name.toLowerCase() !== rig.name.toLowerCase())
    throw alreadyRegistered(rig, `for ${rig.identity}, under that name`);
  if (branch !== undefined && branch !== rig.branch) throw alreadyRegistered(rig, `with the branch ${rig.branch}`);
  return { rig, created: false };
}

export function register(host: Host, rig: Omit<NewRig, "hosted">): Registration {
  const hosted = isInside(rig.identity, host.paths.canonicals);
  return { rig: insertRig(host, { ...rig, hosted }), created: true };
}
