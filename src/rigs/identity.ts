import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { logIgnored } from "../host/debug.ts";
import { realPath } from "../host/files/files.ts";

export const SCP_FORM = /^(?:[^/]*@)?(\[[^\]]+\]|[^/:]+):(.*)$/s;

/** The folder that git would open for a remote that is a path. */
function folderIdentity(path: string): string {
  const folder = !existsSync(path) && existsSync(`${path}.git`) ? `${path}.git` : path;
  return realPath(folder).replace(/\/\.git$/, "");
}

/** Unlike a URL parser, git takes `#`, `?` and a stray `%` as part of the path. */
const pathOfFileUrl = (url: string): string =>
  url.replace(/^file:\/\/[^/]*(?=\/)/i, "").replace(/(%[\da-f]{2})+/gi, decodeURIComponent);

function hostIdentity(host: string, path: string): string {
  const slug = path
    .split("/")
    .filter(Boolean)
    .join("/")
    .replace(/\/?\.git$/i, "");
  return `${host.replace(/\.$/, "")}/${slug}`.toLowerCase();
}

/**
 * One spelling for a remote: `host/group/name` in lower case, or a folder's real path. Scheme, port and credentials
 * are dropped, because a forge serves one repository over ssh and https on different ports.
 * A relative path counts from `base`. `undefined` for an address that cannot be parsed.
 */
export function identityOf(url: string, base: string): string | undefined {
  try {
    if (/^file:\/\/.*\//i.test(url)) return folderIdentity(pathOfFileUrl(url));
    if (/^[a-z][a-z0-9+.-]*:\/\//i.test(url)) {
      const { protocol, hostname, pathname } = new URL(url);
      return hostname && protocol !== "file:" ? hostIdentity(hostname, decodeURIComponent(pathname)) : undefined;
    }
    const [, host, path] = SCP_FORM.exec(url) ?? [];
    if (host && path !== undefined) return hostIdentity(host, path);
    return url ? folderIdentity(resolve(base, url)) : undefined;
  } catch (error) {
    logIgnored("an address gives no identity", error);
    return undefined;
  }
}

export const isFolderIdentity = (identity: string): boolean => identity.startsWith("/");
