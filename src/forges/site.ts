import type { Host } from "../host/host.ts";
import type { Binding } from "../rigs/binding.ts";
import { forgeAddressOf } from "../rigs/forge-address.ts";
import type { ForgeKind } from "./forge.ts";

/** One repository on one forge, and what the settings say about that forge. */
export interface Site {
  readonly kind: ForgeKind;
  /** The forge's root, with no trailing slash. */
  readonly url: string;
  readonly slug: string;
  readonly label?: string;
  readonly landing: "push" | "merge";
  readonly pollMs: number;
  /** How long a request may wait for the forge's checks. */
  readonly checkTimeoutMs?: number;
  /** The variables that may hold its token. */
  readonly variables?: readonly string[];
}

/** From the settings alone: no network, and no git call. */
export async function siteAt(host: Host, url: string): Promise<Site | undefined> {
  const address = await forgeAddressOf(host, url);
  if (!address) return undefined;
  const { forge, slug } = address;
  const { label, landing, poll, variables } = forge;
  const kind = forge.kind === "forgejo" ? "gitea" : forge.kind;
  return { kind, url: forge.url, slug, label, landing, pollMs: poll, checkTimeoutMs: forge.check_timeout, variables };
}

export const siteOf = (binding: Binding): Promise<Site | undefined> => siteAt(binding.host, binding.rig.url);

export const CHANGE_BRANCHES = "slipway-change/";

export const CHANGE_BRANCHES_HINT = `Let this account push to the branches below ${CHANGE_BRANCHES} and slipway-request/: a rule for all branches must leave them out.`;

/** With the way that work lands on `target`. A change's own branch has no rules, and its tasks have no requests. */
export async function siteFor(binding: Binding, target: string, byMerge = false): Promise<Site | undefined> {
  const site = await siteOf(binding);
  if (site && target.startsWith(CHANGE_BRANCHES)) return { ...site, landing: "push" };
  return site && byMerge ? { ...site, landing: "merge" } : site;
}
