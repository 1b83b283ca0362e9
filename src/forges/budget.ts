// What a forge has said of one token's limits. It is kept in files, so every process and rig of a home obeys it.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { ignore, logIgnored } from "../host/debug.ts";
import { listFolder, readText, writeAtomically } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { nodeCrypto } from "../host/values/crypto.ts";
import { DAY, formatDuration, formatTime } from "../host/values/duration.ts";
import { isOnHostOf } from "../rigs/forge-address.ts";

/** `all` and `graphql` stop those calls. `low` slows the polls. */
export type Scope = "all" | "graphql" | "low";

export interface Limit {
  /** The forge's root. */
  readonly url: string;
  readonly until: number;
  readonly lengthMs: number;
}

/** One that ends later than this tells of a wrong clock, here or there. */
export const LONGEST_LIMIT_MS = DAY;

const folderOf = (host: Host): string => join(host.paths.state, "forge-limits");

function read(file: string): Limit | undefined {
  try {
    const limit: Limit | null = JSON.parse(readText(file) ?? "null");
    return limit && URL.canParse(limit.url) && isCredible(limit) ? limit : undefined;
  } catch (error) {
    return ignore("the forge will name its limit again")(error);
  }
}

const isCredible = ({ until }: Limit): boolean => Math.abs(until - Date.now()) <= LONGEST_LIMIT_MS;
const isInForce = (limit: Limit | undefined): limit is Limit => limit !== undefined && limit.until > Date.now();

const latest = (limits: readonly (Limit | undefined)[]): Limit | undefined =>
  limits.filter(isInForce).sort((one, other) => other.until - one.until)[0];

export interface Budget {
  /** The one of these that ends last, if any is in force. */
  inForce(...scopes: Scope[]): Limit | undefined;
  /** Also one that has ended within a day. */
  last(scope: Scope): Limit | undefined;
  /** Never shortens one. */
  impose(scope: Scope, limit: Limit): void;
}

export function budgetOf(host: Host, url: string, token: string | undefined): Budget {
  const folder = folderOf(host);
  const key = nodeCrypto().createHash("sha256").update(`${url}\n${token}`).digest("hex").slice(0, 16);
  const fileOf = (scope: Scope): string => join(folder, `${key}.${scope}`);
  const last = (scope: Scope): Limit | undefined => read(fileOf(scope));
  return {
    last,
    inForce: (...scopes) => latest(scopes.map(last)),
    impose(scope, limit) {
      if ((last(scope)?.until ?? 0) >= limit.until) return;
      try {
        for (const name of listFolder(folder))
          if (!name.startsWith(".") && !read(join(folder, name))) rmSync(join(folder, name), { force: true });
        writeAtomically(fileOf(scope), JSON.stringify(limit), 0o600);
      } catch (error) {
        logIgnored("a full disk must not turn a reply into a lost one", error);
      }
    },
  };
}

/** How many times slower the polls are while a token is low on calls. */
export const SLOWDOWN = 8;

export function pollDelay(budget: Budget | undefined, pollMs: number): number {
  const lowForMs = (budget?.inForce("low")?.until ?? 0) - Date.now();
  return Math.max(pollMs, Math.min(SLOWDOWN * pollMs, lowForMs));
}

/** Of any token that this home has used on the forge of a canonical. It needs no settings, and no token. */
export function limitOn(host: Host, canonical: string, ...scopes: Scope[]): Limit | undefined {
  const folder = folderOf(host);
  const names = listFolder(folder).filter((name) => scopes.some((scope) => name.endsWith(`.${scope}`)));
  return latest(names.map((name) => read(join(folder, name))).filter((one) => one && isOnHostOf(canonical, one.url)));
}

export const describePause = ({ url, until, lengthMs }: Limit): string =>
  `The forge at ${url} asked for a pause of ${formatDuration(lengthMs)}, so Slipway does not call it until ${formatTime(until)}.`;

export const AFTER_PAUSE =
  "Queued work and reports go on by themselves then. Anything else must be run again. Other programs that use the account share its rate limit.";

export interface ForgePause {
  readonly until: string;
  readonly message: string;
}

export function forgePause(host: Host, canonical: string): ForgePause | null {
  const pause = limitOn(host, canonical, "all", "graphql");
  return pause ? { until: new Date(pause.until).toISOString(), message: describePause(pause) } : null;
}
