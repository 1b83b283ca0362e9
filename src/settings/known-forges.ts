// Which forges this host knows, and which variables may hold each one's token.

import { readTypedText } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { HOUR, SECOND } from "../host/values/duration.ts";
import { loadSettings, type Settings } from "./settings.ts";
import { ENTERPRISE_VARIABLES, VARIABLES } from "./token-variables.ts";

type Configured = Settings["forge"][number];

export interface KnownForge extends Configured {
  /** In order of preference. Empty when no variable can be told to be this forge's. */
  readonly variables: readonly string[];
}

const PUBLIC_GITHUB = "https://github.com";
const PUBLIC_FORGES = [
  { kind: "github", url: PUBLIC_GITHUB },
  { kind: "gitlab", url: "https://gitlab.com" },
  { kind: "gitea", url: "https://gitea.com" },
  { kind: "forgejo", url: "https://codeberg.org" },
] as const;

/** A usual variable names no host, so it serves a forge only where no other could be meant. */
function usualVariables(forge: Configured, configured: readonly Configured[]): readonly string[] {
  const ofKind = configured.filter(({ kind }) => kind === forge.kind);
  const isOnlyOne = ofKind.length === 1 && ofKind[0] === forge;
  if (forge.url === PUBLIC_GITHUB) return isOnlyOne || ofKind.length !== 1 ? VARIABLES.github : [];
  if (forge.kind === "github") {
    const isOnlyEnterprise = ofKind.filter(({ url }) => url !== PUBLIC_GITHUB).length === 1;
    return [...(isOnlyEnterprise ? ENTERPRISE_VARIABLES : []), ...(isOnlyOne ? VARIABLES.github : [])];
  }
  if (forge.kind === "gitlab") return isOnlyOne || ofKind.length === 0 ? VARIABLES.gitlab : [];
  const twin = forge.kind === "gitea" ? "forgejo" : "gitea";
  const hasTwin = configured.some(({ kind }) => kind === twin);
  if (isOnlyOne) return [...VARIABLES[forge.kind], ...(hasTwin ? [] : VARIABLES[twin])];
  return ofKind.length === 0 && !hasTwin ? VARIABLES[forge.kind] : [];
}

/** The configured forges, then the public ones that they leave out. Each `url` has no trailing slash. */
function knownForgesOf(settings: readonly Configured[]): KnownForge[] {
  const configured = settings.map((forge) => ({ ...forge, url: new URL(forge.url).href.replace(/\/+$/, "") }));
  const others = PUBLIC_FORGES.filter(({ url }) => !configured.some((forge) => forge.url === url)).map(
    (forge): Configured => ({ ...forge, landing: "push", poll: 15 * SECOND, check_timeout: 3 * HOUR }),
  );
  const isFree = (name: string): boolean => !configured.some(({ token_env }) => token_env === name);
  return [...configured, ...others].map((forge) => ({
    ...forge,
    variables: forge.token_env ? [forge.token_env] : usualVariables(forge, configured).filter(isFree),
  }));
}

export async function knownForges(host: Host): Promise<KnownForge[]> {
  // Parsing loads the schema library, which a host with no forge should not wait for.
  const mayHaveForges = readTypedText(host.paths.settings)?.includes("forge");
  return knownForgesOf(mayHaveForges ? (await loadSettings(host)).forge : []);
}

/** The first of a forge's variables that is set. */
export const tokenVariable = (host: Host, forge: Pick<KnownForge, "variables">): string | undefined =>
  forge.variables.find((name) => host.env[name]?.trim());

export function tokenInEnvironment(host: Host, forge: Pick<KnownForge, "variables">): string | undefined {
  const name = tokenVariable(host, forge);
  return name && host.env[name]?.trim();
}
