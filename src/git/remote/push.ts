import type { Environment } from "../../host/host.ts";
import { MINUTE } from "../../host/values/duration.ts";
import { clip, withoutCredentials } from "../../host/values/text.ts";
import { type Git, gitWords, type Overrides } from "../git.ts";

export type Push =
  | { readonly kind: "pushed" }
  /** `stale`: the lease was lost. `refused`: the remote said no. `unknown`: it may or may not have arrived. */
  | { readonly kind: "stale" | "refused" | "unknown"; readonly words: string };

function parsePush(output: string, ref: string): Push["kind"] {
  const [flag, , summary = ""] =
    output
      .split("\n")
      .map((line) => line.split("\t"))
      .find(([, refs]) => refs?.endsWith(`:${ref}`)) ?? [];
  if (flag === undefined) return "unknown";
  if (flag !== "!") return "pushed";
  if (summary.startsWith("[rejected]")) return "stale";
  return summary.startsWith("[remote rejected]") ? "refused" : "unknown";
}

export interface LeasedPush {
  readonly remote: string;
  readonly branch: string;
  /** Where the branch must be now. Empty: it must not exist. */
  readonly from: string;
  /** Empty deletes the branch. */
  readonly to: string;
}

/** The user's push settings are meant for their own pushes, and a remote may not support them. */
export const plainPush = (remote: string): Overrides => ({
  [`remote.${remote}.mirror`]: "false",
  "push.followTags": "false",
  "push.gpgSign": "false",
  "push.pushOption": "",
  "push.recurseSubmodules": "no",
});

/** Moves one ref of a remote and nothing else. */
export async function pushRef(
  git: Git,
  { remote, ref, from, to }: Omit<LeasedPush, "branch"> & { readonly ref: string },
  env?: Environment,
): Promise<Push> {
  const flags = ["--porcelain", "--no-verify"];
  const result = await git.attempt(
    ["push", ...flags, `--force-with-lease=${ref}:${from}`, "--", remote, `${to}:${ref}`],
    {
      env,
      // A server whose hook hangs keeps the line alive, so silence alone would never end this.
      timeoutMs: 30 * MINUTE,
      config: plainPush(remote),
    },
  );
  const kind = parsePush(result.stdout, ref);
  if (kind === "pushed") return { kind };
  const reason = /^!\t.*\t(.*)$/m.exec(result.stdout)?.[1] ?? "";
  const said = gitWords(result).replace(/^error: failed to push some refs.*$/m, "");
  return { kind, words: clip(withoutCredentials(`${said.replace(/ +$/gm, "").trim()}\n${reason}`.trim()), 1200) };
}

export const pushWithLease = (git: Git, push: LeasedPush, env?: Environment): Promise<Push> =>
  pushRef(git, { ...push, ref: `refs/heads/${push.branch}` }, env);

/** A hosted canonical is a local folder, so its hook inherits this variable from the push. */
export const GATE_MARK = "SLIPWAY_GATE_PUSH";

/** The only push that may move a hosted canonical's target branch. */
export const pushAsGate = (git: Git, push: LeasedPush): Promise<Push> => pushWithLease(git, push, { [GATE_MARK]: "1" });
