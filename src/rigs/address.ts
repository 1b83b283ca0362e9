import { resolve } from "node:path";
import type { GitConfig, Remote } from "../git/config.ts";
import { remotesOf } from "../git/config.ts";
import type { Login } from "../git/remote/clones.ts";
import { logIgnored } from "../host/debug.ts";
import { refusal } from "../host/errors.ts";
import { identityOf } from "./identity.ts";

/** Where a canonical is. `url` is safe to store and to print, and means the same from any folder. */
export interface Address {
  readonly url: string;
  readonly identity: string;
  readonly login?: Login;
}

/** As git tells them apart: a colon before any slash makes an address, not a path. */
export const isUrl = (text: string): boolean => /^[^/]+:/.test(text);

/** An ssh user names an account and stays. Over http, the user alone can be a token. */
export function splitCredentials(url: string): { url: string; login?: Login } {
  if (!/^[a-z][a-z0-9+.-]*:\/\//i.test(url) || /^file:/i.test(url)) {
    return { url: url.replace(/^([^/:@]+):[^/@]*@(?=[^/]+:)/, "$1@") };
  }
  const parsed = new URL(url);
  const isHttp = /^https?:$/.test(parsed.protocol);
  if (!parsed.password && !parsed.search && !(isHttp && parsed.username)) return { url };
  const login = { user: decodeURIComponent(parsed.username), password: decodeURIComponent(parsed.password) };
  Object.assign(parsed, { username: isHttp ? "" : parsed.username, password: "", search: "" });
  return { url: parsed.href, login: isHttp && (login.user || login.password) ? login : undefined };
}

/** `undefined` for an address that cannot be parsed. A relative path counts from `base`. */
export function tryAddress(given: string, base: string): Address | undefined {
  try {
    const { url, login } = isUrl(given) ? splitCredentials(given) : { url: resolve(base, given), login: undefined };
    const identity = identityOf(url, base);
    return identity && !/^[^/]*::|^-|\p{Cc}/u.test(given) ? { url, identity, login } : undefined;
  } catch (error) {
    logIgnored("an address cannot be parsed", error);
    return undefined;
  }
}

export function addressOf(given: string, base: string): Address {
  const address = tryAddress(given, base);
  if (address) return address;
  // Not repeated, because what cannot be parsed cannot be cleared of credentials.
  const hint = "Use an https, ssh or file URL, or a path. Percent-encode any special character in a password.";
  throw refusal("bad_url", "The repository's address is not one that Slipway can read.", hint);
}

/** The remote that is a clone's canonical: the one named, or the only repository that its remotes point to. */
export function chooseRemote(config: GitConfig, root: string, wanted: string | undefined): Remote {
  const remotes = remotesOf(config);
  const identity = (url: string): string | undefined => tryAddress(url, root)?.identity;
  const listed = remotes.map(({ name, url }) => `${name} (${identity(url) ?? "unreadable"})`).join(", ");
  const remote = remotes.find(({ name }) => name === (wanted ?? "origin")) ?? (wanted ? undefined : remotes[0]);
  if (!remote) {
    const hint = listed
      ? `Its remotes are: ${listed}.`
      : "Add one with `git remote add`, or let Slipway host the canonical: `slipway init`, or `rig add --host`.";
    if (!wanted) throw refusal("no_remote", `${root} has no remote to be its canonical.`, hint);
    throw refusal("unknown_remote", `${root} has no remote called "${isUrl(wanted) ? "<a URL>" : wanted}".`, hint);
  }
  if (!wanted && remotes.some(({ url }) => identity(url) !== identity(remote.url))) {
    const message = `The remotes of ${root} name different repositories: ${listed}.`;
    throw refusal("ambiguous_remote", message, "Say which one is the canonical with `--remote NAME`.");
  }
  if (remote.pushUrls.some((url) => identity(url) !== identity(remote.url))) {
    const message = `The remote ${remote.name} of ${root} fetches from one repository and pushes to another.`;
    throw refusal("split_remote", message, "Name a remote that does both to the canonical with `--remote NAME`.");
  }
  return remote;
}
