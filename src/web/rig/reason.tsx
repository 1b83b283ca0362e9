// A submission in one line: why it waits, what runs for it, or what came of it.
import type { Submission } from "../../http/shapes.ts";
import { short, someOf } from "../format.ts";
import { Inline } from "../parts/prose.tsx";
import { link } from "../route.ts";
import { isRunning, needsApproval } from "./state.ts";

const firstLine = (text: string): string => text.split("\n")[0] ?? "";

function sentenceOf(submission: Submission): string {
  const { state, failure, waiting, step, commit, generation, target } = submission;
  if (commit) return `${short(commit)} on ${target}${generation === null ? "" : `, generation ${generation}`}`;
  if (failure && needsApproval(submission)) return `It changes ${someOf(failure.paths)}, which needs approval`;
  if (failure?.code === "target_red") return `It is not to blame: ${target} itself fails “${failure.check}”`;
  if (failure?.code === "check_failed") return `The check “${failure.check}” failed`;
  if (state === "conflict" && failure?.paths.length) return `It conflicts with ${target} in ${someOf(failure.paths)}`;
  if (failure) return firstLine(failure.summary);
  if (isRunning(submission))
    return step?.startsWith("waiting for ") ? `It is ${step}` : step ? `Running ${step}` : "Starting";
  if (waiting) return firstLine(waiting.message);
  return state === "passed" ? `It passes every check on ${target}` : `It did not land on ${target}`;
}

export const SubmissionLink = ({ rig, id }: { rig: string; id: number }) => <a href={link("rigs", rig, id)}>#{id}</a>;

export const Reason = ({ rig, submission }: { rig: string; submission: Submission }) => (
  <>
    {sentenceOf(submission)
      .replace(/\.$/, "")
      .split(/(?<=\()(#\d+)(?=\))/)
      .map((part, index) => {
        const id = submission.waiting?.submissions?.find((each) => part === `#${each}`);
        return id ? <SubmissionLink key={index} rig={rig} id={id} /> : <Inline key={index} text={part} />;
      })}
  </>
);

/** The submissions that it points at, as sentences. */
export const Sequel = ({ rig, submission }: { rig: string; submission: Submission }) => {
  const { followedBy, reverts, revertedBy } = submission;
  return (
    <>
      {followedBy && (
        <span>
          {followedBy.state === "landed" ? "Mended: it landed as " : "Followed by "}
          <SubmissionLink rig={rig} id={followedBy.id} />
          {followedBy.state !== "landed" && ` (${followedBy.state})`}
        </span>
      )}
      {reverts !== null && (
        <span>
          Reverts <SubmissionLink rig={rig} id={reverts} />
        </span>
      )}
      {revertedBy !== null && (
        <span>
          Reverted by <SubmissionLink rig={rig} id={revertedBy} />
        </span>
      )}
    </>
  );
};
