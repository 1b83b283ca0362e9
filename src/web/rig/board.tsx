// The rig's first screen: what needs a person, what is running, and what waits and why.
import type { ComponentChildren } from "preact";
import type { Board, Submission, Trial } from "../../http/shapes.ts";
import { AwaitingRows } from "../change/awaiting.tsx";
import { count, duration } from "../format.ts";
import { useNow } from "../live/use-now.ts";
import { Badge } from "../parts/badge.tsx";
import { Few } from "../parts/few.tsx";
import { Panel } from "../parts/panel.tsx";
import { link, withQuery } from "../route.ts";
import { PURPOSES } from "./purposes.ts";
import { countNeeds, OPEN_STATES } from "./state.ts";
import { SubmissionRow, SubmissionRows } from "./submission-row.tsx";

const searchFor = ({ name }: Board, state: string): string => withQuery(link("rigs", name, "submissions"), { state });
const figure = (number: number) => number > 0 && number.toLocaleString("en");
const Calm = ({ children }: { children: string }) => <p class="calm quiet">{children}</p>;

export function NeedsYou({ rig }: { rig: Board }) {
  const needs = countNeeds(rig);
  const all = { count: needs - rig.reviews.length, href: searchFor(rig, "held,failed,conflict,error") };
  const approvals = rig.approvals.filter(({ id }) => !rig.reviews.some(({ held }) => held === id));
  return (
    <Panel title="Needs you" aside={figure(needs)}>
      {needs === 0 && <Calm>No work waits for approval, and no failure is left unanswered.</Calm>}
      {rig.reviews.length > 0 && <AwaitingRows rigs={[rig]} />}
      <Few name="needs" items={[...approvals, ...rig.blocked, ...rig.unmended]} few={4} all={all}>
        {(shown) => <SubmissionRows rig={rig.name} submissions={shown} />}
      </Few>
    </Panel>
  );
}

/** A lane is for one target, and a `check` is in none. */
function laneOf({ kind, lane, target }: Submission, { branch }: Board): string {
  if (kind === "check") return "Checks, which land nothing";
  return `${lane ? `Lane of ${lane}` : "Main lane"}${target === branch ? "" : `, into ${target}`}`;
}

/** Under the names of their lanes, unless all are in the main one. */
function Lanes(props: {
  rig: Board;
  submissions: readonly Submission[];
  more?: (one: Submission) => ComponentChildren;
}) {
  const { rig, submissions, more } = props;
  const hasLanes = [...rig.running, ...rig.waiting].some(({ lane, target }) => lane || target !== rig.branch);
  const groups = new Map<string, Submission[]>();
  for (const submission of submissions) {
    const name = hasLanes ? laneOf(submission, rig) : "";
    groups.set(name, [...(groups.get(name) ?? []), submission]);
  }
  return (
    <>
      {[...groups].map(([name, members]) => (
        <div key={name} class="group">
          {name && <h3>{name}</h3>}
          <ul class="rows" aria-label={name || undefined}>
            {members.map((submission) => (
              <SubmissionRow key={submission.id} rig={rig.name} submission={submission}>
                {more?.(submission)}
              </SubmissionRow>
            ))}
          </ul>
        </div>
      ))}
    </>
  );
}

function Progress({ trial: { members, executor, confinement, startedAt } }: { trial: Trial }) {
  const elapsed = useNow(1000) - Date.parse(startedAt);
  return (
    <>
      {members.length > 1 && <span>with {count(members.length - 1, "other")}</span>}
      {executor === "temporal" && <span title={confinement}>{confinement.split(/[:,;(]/)[0]}</span>}
      <span>{duration(elapsed)}</span>
    </>
  );
}

export function Running({ rig }: { rig: Board }) {
  const trials = rig.trials.filter(({ outcome }) => outcome === null);
  const shortestFirst = trials.toSorted((a, b) => a.members.length - b.members.length);
  const others = trials.flatMap((trial) =>
    trial.purpose === "candidate" ? [] : { trial, ...PURPOSES[trial.purpose] },
  );
  function progressOf({ id }: Submission) {
    const trial = shortestFirst.find(({ members }) => members.some((member) => member.id === id));
    return trial && <Progress trial={trial} />;
  }
  return (
    <Panel title="Running" aside={figure(rig.counts.running + others.length)}>
      {rig.running.length + others.length === 0 && <Calm>No check is running.</Calm>}
      <ul class="rows">
        {others.map(({ trial, title, why }) => (
          <li key={trial.id}>
            <div class="row">
              <span class="name">{title}</span>
              <Badge state="running" />
            </div>
            <p class="quiet dotted">
              <span>{why}</span>
              <Progress trial={trial} />
            </p>
          </li>
        ))}
      </ul>
      <Few
        name="running"
        items={rig.running}
        few={5}
        all={{ count: rig.counts.running, href: searchFor(rig, "testing") }}
      >
        {(shown) => <Lanes rig={rig} submissions={shown} more={progressOf} />}
      </Few>
    </Panel>
  );
}

export const Waiting = ({ rig }: { rig: Board }) => (
  <Panel title="Waiting" aside={figure(rig.counts.waiting)}>
    {rig.waiting.length === 0 && <Calm>Nothing waits.</Calm>}
    <Few
      name="waiting"
      items={rig.waiting}
      few={5}
      all={{ count: rig.counts.waiting, href: searchFor(rig, OPEN_STATES) }}
    >
      {(shown) => <Lanes rig={rig} submissions={shown} />}
    </Few>
  </Panel>
);
