import { Resume } from "../controls/controls.tsx";
import { useBoard } from "../live/resources.ts";
import { Few } from "../parts/few.tsx";
import { Empty, Panel } from "../parts/panel.tsx";
import { Health } from "../rig/health.tsx";
import { SubmissionRows } from "../rig/submission-row.tsx";
import { link } from "../route.ts";

const LATEST = 4;

export function ProjectQueue({ name }: { name: string }) {
  const { data: rig } = useBoard(name);
  if (!rig) return null;
  const submissions = [...rig.approvals, ...rig.blocked, ...rig.running, ...rig.waiting, ...rig.ended];
  const aside = (
    <>
      {rig.paused && <Resume rig={name} style="small primary" />}
      <a href={link("rigs", name)}>Go to the rig</a>
    </>
  );
  return (
    <>
      <Health rig={rig} />
      <Panel title="Queue" aside={aside}>
        {submissions.length === 0 && (
          <Empty title="Nothing submitted yet" hint="Work shows here while it is checked, and when it has landed." />
        )}
        <Few name="queue" items={submissions} few={LATEST}>
          {(shown) => <SubmissionRows rig={name} submissions={shown} />}
        </Few>
      </Panel>
    </>
  );
}
