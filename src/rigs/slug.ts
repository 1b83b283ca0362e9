import { refusal } from "../host/errors.ts";
import { clip, withoutCredentials } from "../host/values/text.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { isUrl } from "./address.ts";
import { identityOf, isFolderIdentity } from "./identity.ts";

/** What a request says about its repository. It can confirm a binding, and nothing more. */
export interface Claim {
  org?: string;
  repo?: string;
}

type Canonical = Pick<Rig, "identity" | "url">;

/** The remote's path without `.git`, or a folder's last two segments. */
export function slugOf({ identity, url }: Canonical): string {
  const segments = identity.split("/").filter(Boolean);
  if (isFolderIdentity(identity))
    return segments
      .slice(-2)
      .join("/")
      .replace(/\.git$/i, "");
  const slug = segments.slice(1).join("/");
  // An identity is in lower case; the address has the owner's spelling.
  const spelled = url.replace(/(\.git)?\/*$/i, "").slice(-slug.length);
  return spelled.toLowerCase() === slug ? spelled : slug;
}

const plain = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/(\.git)?\/?$/, "");

/** Whether a text is the slug, with or without the host, or an address of the canonical. */
function namesRepository(canonical: Canonical, text: string): boolean {
  const name = text.trim().replace(/^([^/:@]+):\d+\//, "$1/");
  if (isUrl(name) || name.startsWith("/")) return identityOf(name, "/") === canonical.identity;
  return [slugOf(canonical).toLowerCase(), canonical.identity].includes(plain(name));
}

export const isAllowed = (canonical: Canonical, allowed: readonly string[]): boolean =>
  allowed.some((entry) => namesRepository(canonical, entry));

/** A blank argument names nothing, so it counts as left out: models often fill optional fields with "". */
export function confirms(canonical: Canonical, claim: Claim): boolean {
  const [org, repo] = [claim.org?.trim(), claim.repo?.trim()];
  const slug = slugOf(canonical).toLowerCase();
  const name = slug.slice(slug.lastIndexOf("/") + 1);
  if (org && repo && namesRepository(canonical, `${org}/${repo}`)) return true;
  const isOrg = !org || namesRepository(canonical, `${org.replace(/\/$/, "")}/${name}`);
  return isOrg && (!repo || plain(repo) === name || namesRepository(canonical, repo));
}

export function checkClaim(canonical: Canonical, claim: Claim): void {
  if (confirms(canonical, claim)) return;
  const given = (["org", "repo"] as const)
    .filter((key) => claim[key])
    .map((key) => `${key} "${clip(withoutCredentials(claim[key] ?? ""), 200)}"`);
  throw refusal(
    "wrong_repository",
    `This server is bound to ${slugOf(canonical)}, and the request names another repository: ${given.join(", ")}.`,
    "Leave out org and repo to act on the bound repository. Another repository needs its own server.",
  );
}
