import type { Host } from "../host/host.ts";
import { type KnownForge, knownForges } from "../settings/known-forges.ts";
import { isUrl } from "./address.ts";
import { SCP_FORM } from "./identity.ts";

export interface ForgeAddress {
  readonly forge: KnownForge;
  /** The repository's path on the forge, as it was spelled. */
  readonly slug: string;
}

/** Where the public forges offer ssh on port 443. */
const ALIASES: Readonly<Record<string, string>> = { "ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com" };

const segments = (path: string): string[] => decodeURIComponent(path).split("/").filter(Boolean);

function parseRemote(url: string): URL | undefined {
  const [, host, path] = SCP_FORM.exec(url) ?? [];
  const spelled = url.includes("://") ? url : `ssh://${host}/${path}`;
  return URL.canParse(spelled) ? new URL(spelled) : undefined;
}

function forgeHostOf({ hostname }: URL): string {
  const name = hostname.toLowerCase().replace(/\.$/, "");
  return ALIASES[name] ?? name;
}

export function isOnHostOf(url: string, forgeUrl: string): boolean {
  const remote = isUrl(url) ? parseRemote(url) : undefined;
  return remote !== undefined && forgeHostOf(remote) === new URL(forgeUrl).hostname;
}

/** `undefined` also where two forges share a host and the remote does not say which it means. */
function matchForge(forges: readonly KnownForge[], url: string): ForgeAddress | undefined {
  const remote = isUrl(url) ? parseRemote(url) : undefined;
  if (!remote) return undefined;
  const isHttp = /^https?:$/.test(remote.protocol);
  const path = segments(remote.pathname.replace(/\.git\/*$/i, ""));
  const matches = forges.flatMap((forge) => {
    const root = new URL(forge.url);
    const prefix = segments(root.pathname);
    const isBelow = prefix.every((part, index) => part.toLowerCase() === path[index]?.toLowerCase());
    // Over ssh, a forge under a sub-path leaves that path out.
    const depth = isBelow && path.length - prefix.length >= 2 ? prefix.length : 0;
    const slug = path.slice(depth);
    const fits = forge.kind === "gitlab" ? slug.length >= 2 : slug.length === 2;
    if (root.hostname !== forgeHostOf(remote) || !fits || (isHttp && depth < prefix.length)) return [];
    const rank = isHttp ? (root.port === remote.port ? 1000 : 0) + depth : 0;
    return [{ forge, slug: slug.join("/"), rank }];
  });
  const [best, next] = matches.sort((one, other) => other.rank - one.rank);
  return best && best.rank !== next?.rank ? { forge: best.forge, slug: best.slug } : undefined;
}

export const forgeAddressOf = async (host: Host, url: string): Promise<ForgeAddress | undefined> =>
  isUrl(url) ? matchForge(await knownForges(host), url) : undefined;
