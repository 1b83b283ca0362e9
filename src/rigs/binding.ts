import { existsSync } from "node:fs";
import { join } from "node:path";
import { configFlag, type GitConfig, type Remote, remotesOf } from "../git/config.ts";
import type { Git, Overrides } from "../git/git.ts";
import { openRepository } from "../git/repository.ts";
import type { ErrorCode } from "../host/error-codes.ts";
import { refusal, type SlipwayError } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { shellWord } from "../host/values/text.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { identityOf } from "./identity.ts";
import { tokenLogin } from "./token-login.ts";

declare const proven: unique symbol;

/** The tie between an operation and one rig. Only `bind` makes one, so no code can guess a target. */
export interface Binding {
  readonly [proven]: true;
  readonly host: Host;
  /** As registered when bound. Read the store for what changes, such as `head` and `paused`. */
  readonly rig: Rig;
  readonly gitDir: string;
  /** Git in the rig's own checkout. */
  readonly git: Git;
  readonly config: GitConfig;
  /** The name that the canonical has in the rig's config today. */
  readonly remote: string;
}

/** The remote that both fetches from and pushes to a rig's canonical, whatever it is called. */
export function canonicalRemote(config: GitConfig, rig: Rig): Remote | undefined {
  // A folder that is away for a moment cannot be resolved through its links, so its recorded address counts.
  const matches = (url: string): boolean =>
    identityOf(url, rig.path) === rig.identity || (url === rig.url && !existsSync(rig.identity));
  return remotesOf(config).find(({ url, pushUrls }) => matches(url) && pushUrls.every(matches));
}

function broken(rig: Rig, code: ErrorCode, problem: string): SlipwayError {
  const hint = `Run \`slipway rig verify ${shellWord(rig.name)}\` for the repair.`;
  return refusal(code, `The rig ${rig.name} at ${rig.path} ${problem}.`, hint);
}

/** Proves that a registered rig is still a working clone of its canonical. */
export async function bind(host: Host, rig: Rig, overrides: Overrides = {}): Promise<Binding> {
  const gitDir = join(rig.path, ".git");
  if (!existsSync(join(gitDir, "HEAD"))) throw broken(rig, "rig_missing", "is missing, or is no longer a repository");
  const { git: plain, config } = await openRepository(host.env, { gitDir, workTree: rig.path });
  const git = plain.at(plain.location, { ...(await tokenLogin(host, rig.url)), ...overrides });
  if (configFlag(config, "core.bare")) throw broken(rig, "rig_bare", "has core.bare set to true");
  const remote = canonicalRemote(config, rig);
  if (!remote)
    throw broken(rig, "conflicting_binding", `has no remote that fetches from and pushes to ${rig.identity}`);
  return Object.freeze({ host, rig, gitDir, git, config, remote: remote.name }) as Binding;
}
