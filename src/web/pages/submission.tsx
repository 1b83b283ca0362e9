import { duration, short } from "../format.ts";
import { submissionPath, useSubmission } from "../live/resources.ts";
import { Facts } from "../parts/facts.tsx";
import { Heading } from "../parts/heading.tsx";
import { Notice } from "../parts/notice.tsx";
import { Output } from "../parts/output.tsx";
import { Panel } from "../parts/panel.tsx";
import { Pending } from "../parts/pending.tsx";
import { When } from "../parts/when.tsx";
import { CheckList } from "../rig/check-list.tsx";
import { FailureCard } from "../rig/failure-card.tsx";
import { Timeline } from "../rig/timeline.tsx";
import { link } from "../route.ts";

export function SubmissionPage({ rig, id }: { rig: string; id: string }) {
  const { data, error } = useSubmission(rig, id);
  if (!data) return <Pending error={error} />;
  const { item, state, agent, head, target, commit, generation, failure, flaky, createdAt, endedAt } = data.submission;
  const about = (
    <>
      Submitted to <a href={link("rigs", rig)}>{rig}</a> {agent && `by ${agent} `}
      <When at={createdAt} />
    </>
  );
  const facts = {
    Head: <code>{short(head)}</code>,
    Target: target,
    ...(commit && { "Landed as": <code>{short(commit)}</code>, Generation: generation }),
    ...(endedAt && { Took: duration(Date.parse(endedAt) - Date.parse(createdAt)) }),
  };
  return (
    <>
      <Heading title={`#${id} ${item}`} state={state} about={about} />
      {failure && <FailureCard failure={failure} />}
      {flaky.length > 0 && <Notice tone="warn">Both passed and failed on the same files: {flaky.join(", ")}.</Notice>}
      <Facts facts={facts} />
      {data.submission.checks.length > 0 && <CheckList submission={data.submission} />}
      {data.trials.length > 0 && (
        <Panel title="Candidates">
          <Timeline rig={rig} trials={data.trials} queue={[]} />
        </Panel>
      )}
      <Output
        title="Log"
        path={`${submissionPath(rig, id)}/log`}
        whenCut={`The end only. \`slipway log ${id} --rig ${rig}\` has it all.`}
      />
    </>
  );
}
