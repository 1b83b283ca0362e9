// What the runner can reach a canonical or a forge with, as far as other processes may know it: names, never values.
import { existsSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { ignore } from "../host/debug.ts";
import { readText, unlessMissing, writeAtomically } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { digest } from "../host/values/text.ts";
import { accessVariables } from "../settings/access-variables.ts";

export interface Access {
  /** The variables that it has, and those that it was right to drop. The list only grows, so heirs come to an end. */
  readonly names: readonly string[];
  readonly isSandboxed: boolean;
  /** Of the environment that it was started from. Absent until it has started. */
  readonly fingerprint?: string;
  /** Which environments have had their turn at which held submissions. */
  readonly turns: readonly string[];
}

const fileOf = (host: Host): string => join(host.paths.runner, "access.json");

export function runnerAccess(host: Host): Access {
  const none = { names: [], isSandboxed: false, turns: [] };
  try {
    return { ...none, ...JSON.parse(readText(fileOf(host)) || "{}") };
  } catch (error) {
    return ignore("the next runner notes its access anew", none)(error);
  }
}

/** Call it in a transaction. */
export const updateAccess = (host: Host, fields: Partial<Access>): void =>
  writeAtomically(fileOf(host), JSON.stringify({ ...runnerAccess(host), ...fields }), 0o600);

/** The socket goes with the login that it belongs to. */
export const hasLostSshAgent = ({ env }: Host): boolean => !!env.SSH_AUTH_SOCK && !existsSync(env.SSH_AUTH_SOCK);

export const heldVariables = (host: Host): string[] =>
  accessVariables(host).filter(
    (name) => host.env[name]?.trim() && !(name === "SSH_AUTH_SOCK" && hasLostSshAgent(host)),
  );

/** By the marks that Codex, Claude Code and Gemini CLI leave on a command in their sandbox. */
export const isSandboxed = ({ env }: Host): boolean =>
  !!(env.CODEX_SANDBOX || env.CODEX_SANDBOX_NETWORK_DISABLED || env.SANDBOX_RUNTIME) || env.SANDBOX === "sandbox-exec";

const CHANGING = ["PWD", "OLDPWD", "SHLVL", "_"];

/** Of the whole environment, since a credential helper may read any variable. It is too short to give one away. */
export function fingerprintOf({ env }: Host): string {
  const lasting = Object.entries(env).filter(([name, value]) => value !== undefined && !CHANGING.includes(name));
  // A sandbox that leaves no mark still has namespaces of its own.
  const namespaces = ["net", "mnt"].map((kind) => unlessMissing(() => readlinkSync(`/proc/self/ns/${kind}`)));
  return digest([lasting.sort(), namespaces]).slice(0, 8);
}

/** Holds that say something of the work or the target, and nothing of the runner's access. */
const NOT_FOR_ACCESS = /^(target_(red|policy_invalid)|needs_approval|parent_|canonical_rewound|tree_differs|landed_)/;

export const mayLackAccess = (code: string | undefined): boolean => code !== undefined && !NOT_FOR_ACCESS.test(code);
