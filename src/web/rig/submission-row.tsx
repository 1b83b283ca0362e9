import type { ComponentChildren } from "preact";
import type { Submission } from "../../http/shapes.ts";
import { ApproveFromRow, PutFirst, Withdraw } from "../controls/controls.tsx";
import { Badge, Tag } from "../parts/badge.tsx";
import { When } from "../parts/when.tsx";
import { link, withQuery } from "../route.ts";
import { Reason, Sequel } from "./reason.tsx";
import { isRunning, needsApproval, standingOf } from "./state.ts";

export const SubmissionName = ({ rig, id, item }: { rig: string; id: number; item: string }) => (
  <a class="name" href={link("rigs", rig, id)}>
    <span class="quiet">#{id}</span> {item}
  </a>
);

function Controls(props: { rig: string; submission: Submission }) {
  const { submission } = props;
  if (submission.endedAt) return null;
  const canPass = submission.kind === "land" && submission.state !== "held" && submission.priority !== "high";
  return (
    <div class="row actions">
      {needsApproval(submission) && <ApproveFromRow {...props} style="small" />}
      {canPass && !isRunning(submission) && <PutFirst {...props} style="small" />}
      <Withdraw {...props} style="small bare" />
    </div>
  );
}

interface Props {
  readonly rig: string;
  readonly submission: Submission;
  /** For a list that mixes rigs. */
  readonly withRig?: boolean;
  /** More to say after its reason. */
  readonly children?: ComponentChildren;
}

export function SubmissionRow({ rig, submission, withRig, children }: Props) {
  const { id, item, kind, agent, priority, parent, createdAt, endedAt } = submission;
  return (
    <li class="entry">
      <div class="titled">
        <div class="row">
          <SubmissionName rig={rig} id={id} item={item} />
          <Badge state={standingOf(submission)} />
          {kind === "check" && <Tag>check only</Tag>}
          {priority !== "normal" && <Tag>{priority} priority</Tag>}
          {parent && !endedAt && <Tag>stacked on {parent}</Tag>}
        </div>
        <When at={endedAt ?? createdAt} />
      </div>
      <p class="quiet dotted">
        {withRig && <span>{rig}</span>}
        {agent && (
          <span>
            <a class="quiet" href={withQuery(link("rigs", rig, "submissions"), { agent })}>
              {agent}
            </a>
          </span>
        )}
        <span>
          <Reason rig={rig} submission={submission} />
        </span>
        <Sequel rig={rig} submission={submission} />
        {children}
      </p>
      <Controls rig={rig} submission={submission} />
    </li>
  );
}

export const SubmissionRows = ({ rig, submissions }: { rig: string; submissions: readonly Submission[] }) => (
  <ul class="rows">
    {submissions.map((submission) => (
      <SubmissionRow key={submission.id} rig={rig} submission={submission} />
    ))}
  </ul>
);
