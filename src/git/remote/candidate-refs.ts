// The refs through which a candidate travels from the runner to a worker.
import { SECOND } from "../../host/values/duration.ts";
import { type Git, gitWords } from "../git.ts";
import { type Push, plainPush, pushRef } from "./push.ts";

export const CANDIDATE_REFS = "refs/slipway/candidates/";

/** The ref must not exist. */
export const pushCandidateRef = (git: Git, remote: string, ref: string, commit: string): Promise<Push> =>
  pushRef(git, { remote, ref, from: "", to: commit });

/** Gives git's words when the refs may still be there. */
export async function deleteCandidateRefs(git: Git, remote: string, refs: string[]): Promise<string | undefined> {
  const flags = ["--quiet", "--no-verify"];
  const result = await git.attempt(["push", ...flags, "--", remote, ...refs.map((ref) => `:${ref}`)], {
    timeoutMs: 30 * SECOND,
    config: plainPush(remote),
  });
  return result.status === 0 ? undefined : gitWords(result);
}

export async function listCandidateRefs(git: Git, remote: string): Promise<string[]> {
  const lines = await git.run(["ls-remote", "--", remote, `${CANDIDATE_REFS}*`], { timeoutMs: 30 * SECOND });
  return lines.match(/(?<=\t).+/g) ?? [];
}
