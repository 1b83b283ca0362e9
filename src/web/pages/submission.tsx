import type { Project, Submission } from "../../http/shapes.ts";
import { Approve, Priority, Resume, Revert, StartRunner, Withdraw } from "../controls/controls.tsx";
import { duration, short, someOf } from "../format.ts";
import { submissionPath, useSubmission } from "../live/resources.ts";
import { Facts } from "../parts/facts.tsx";
import { Heading } from "../parts/heading.tsx";
import { Notice } from "../parts/notice.tsx";
import { Output } from "../parts/output.tsx";
import { Panel } from "../parts/panel.tsx";
import { Pending } from "../parts/pending.tsx";
import { When } from "../parts/when.tsx";
import { ArchivedNotice, isArchived } from "../project/archived-project.tsx";
import { CheckList } from "../rig/check-list.tsx";
import { FailureCard } from "../rig/failure-card.tsx";
import { OwnWork } from "../rig/own-work.tsx";
import { Reason, Sequel } from "../rig/reason.tsx";
import { needsApproval, standingOf } from "../rig/state.ts";
import { Timeline } from "../rig/timeline.tsx";
import { link, withQuery } from "../route.ts";

interface Props {
  readonly rig: string;
  readonly submission: Submission;
}

function Controls(props: Props) {
  const { kind, state, endedAt, revertedBy } = props.submission;
  if (endedAt) return state === "landed" && revertedBy === null ? <Revert {...props} /> : null;
  return (
    <>
      {kind === "land" && <Priority {...props} />}
      <Withdraw {...props} />
      {needsApproval(props.submission) && <Approve {...props} />}
    </>
  );
}

/** A hold is told by its card, but a pause or a stop comes on top of that. */
function Wait({ rig, submission }: Props) {
  const { waiting, state } = submission;
  if (waiting?.code === "paused" || waiting?.code === "stopped") {
    const isPaused = waiting.code === "paused";
    return (
      <Notice
        tone="warn"
        title={isPaused ? "The queue is paused" : "The runner was stopped"}
        action={isPaused ? <Resume rig={rig} /> : <StartRunner rig={rig} />}
      >
        <p>
          It keeps its place. Go on here, or with{" "}
          <code>
            slipway {isPaused ? "resume" : `wait ${submission.id}`} --rig {rig}
          </code>
          .
        </p>
      </Notice>
    );
  }
  if (!waiting || state === "held") return null;
  const [, ...output] = waiting.message.split("\n");
  return (
    <Notice tone="idle" title="Why it waits">
      <p>
        <Reason rig={rig} submission={submission} />
      </p>
      {output.length > 0 && <pre>{output.join("\n")}</pre>}
    </Notice>
  );
}

function Verdict({ rig, submission }: Props) {
  const { failure, state, followedBy, reverts, revertedBy } = submission;
  const sequel = (followedBy || reverts !== null || revertedBy !== null) && (
    <p class="dotted">
      <Sequel rig={rig} submission={submission} />
    </p>
  );
  return (
    <>
      {failure && (
        <FailureCard
          failure={failure}
          of={{ rig, id: submission.id }}
          tone={followedBy ? "idle" : state === "held" ? "warn" : "bad"}
        >
          {needsApproval(submission) && (
            <p>Read the diff below, then approve or withdraw it. An approval is for this head only.</p>
          )}
        </FailureCard>
      )}
      {sequel && <Notice tone={revertedBy === null ? "idle" : "warn"}>{sequel}</Notice>}
    </>
  );
}

function factsOf(submission: Submission) {
  const { head, target, commit, generation, lane, parent, includes, priority, approval, createdAt, endedAt } =
    submission;
  return {
    Head: <code>{short(head)}</code>,
    Target: target,
    ...(commit && { "Landed as": <code>{short(commit)}</code>, Generation: generation }),
    ...(lane && { Lane: lane }),
    ...(parent && { "Stacked on": parent }),
    ...(includes.length > 0 && { "Lands with": someOf(includes) }),
    ...(endedAt && priority !== "normal" && { Priority: priority }),
    ...(approval && { "Approved by": approval.by }),
    ...(endedAt && { Took: duration(Date.parse(endedAt) - Date.parse(createdAt)) }),
  };
}

export function SubmissionPage({ rig, project, id }: { rig: string; project: Project | undefined; id: string }) {
  const { data, error } = useSubmission(rig, id);
  if (!data) return <Pending error={error} />;
  const { submission, trials } = data;
  const { item, kind, agent, waiting, flaky, warnings, createdAt } = submission;
  const about = (
    <p class="dotted">
      <span>
        {kind === "check" ? "A check, which lands nothing, in " : "Submitted to "}
        <a href={link("rigs", rig)}>{rig}</a> {agent && `by ${agent} `}
        <When at={createdAt} />
      </span>
      <span>
        <a href={withQuery(link("rigs", rig, "submissions"), { item })}>The item's history</a>
      </span>
    </p>
  );
  // Whoever is to approve reads the work first.
  const work = <OwnWork key="work" rig={rig} id={id} />;
  return (
    <>
      <Heading title={`#${submission.id} ${item}`} state={standingOf(submission)} about={about}>
        {!isArchived(project) && <Controls rig={rig} submission={submission} />}
      </Heading>
      <ArchivedNotice project={project} />
      <Wait rig={rig} submission={submission} />
      <Verdict rig={rig} submission={submission} />
      {flaky.length > 0 && <Notice tone="warn">Both passed and failed on the same files: {flaky.join(", ")}.</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <Facts facts={factsOf(submission)} />
      {needsApproval(submission) && work}
      {submission.checks.length > 0 && <CheckList submission={submission} />}
      <Output
        title="Log"
        path={`${submissionPath(rig, id)}/log`}
        whenCut={`The end only. \`slipway log ${submission.id} --rig ${rig}\` has it all.`}
        isIdle={waiting !== null && standingOf(submission) !== "testing"}
      />
      {!needsApproval(submission) && work}
      {trials.length > 0 && (
        <Panel title="Candidates" aside="All that held it, newest first">
          <Timeline rig={rig} trials={trials} of={submission.id} />
        </Panel>
      )}
    </>
  );
}
