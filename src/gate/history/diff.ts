import { changedPaths } from "../../git/history/history.ts";
import { readCommits } from "../../git/history/log.ts";
import { patchStart } from "../../git/history/work.ts";
import { clip } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { spanOf } from "./span.ts";

const LIMITS = { commits: 250, paths: 3000, patchBytes: 1024 * 1024, lineBytes: 300 };

export interface SubmissionDiff {
  /** Oldest first. */
  readonly commits: readonly {
    readonly commit: string;
    readonly subject: string;
    readonly author: string;
    readonly at: string;
  }[];
  readonly paths: readonly string[];
  /** Of all, also where a list is cut short. */
  readonly commitCount: number;
  readonly pathCount: number;
  readonly patch: string;
  /** Whether any of `commits`, `paths` and `patch` is cut short. */
  readonly truncated: boolean;
}

export async function diffSubmission(binding: Binding, submission: Submission): Promise<SubmissionDiff> {
  const { git } = binding;
  const { from, to, commits } = await spanOf(binding, submission);
  const [logged, paths, bytes] = await Promise.all([
    readCommits(git, commits.slice(0, LIMITS.commits).reverse()),
    changedPaths(git, from, to),
    patchStart(git, from, to, LIMITS.patchBytes + 1),
  ]);
  const read = bytes.toString();
  const patch = clip(read, LIMITS.patchBytes);
  return {
    commits: logged.map(({ id, subject, author, authorDate }) => ({
      commit: id,
      subject: clip(subject, LIMITS.lineBytes),
      author: clip(author.name, LIMITS.lineBytes),
      // A commit may hold any text for a date.
      at: new Date(Number(/^\d{1,11}\b/.exec(authorDate)?.[0] ?? 0) * 1000).toISOString(),
    })),
    paths: paths.slice(0, LIMITS.paths),
    commitCount: commits.length,
    pathCount: paths.length,
    patch,
    truncated: patch !== read || commits.length > LIMITS.commits || paths.length > LIMITS.paths,
  };
}
