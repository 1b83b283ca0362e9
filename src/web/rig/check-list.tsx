import type { Submission } from "../../http/shapes.ts";
import { count, spelledOut } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { Panel } from "../parts/panel.tsx";

type Checks = Submission["checks"];

/** How many of a kind are shown before the rest are folded. */
const SHOWN = 10;

const Rows = ({ checks }: { checks: Checks }) => (
  <ul class="rows">
    {checks.map(({ name, verdict, reason }) => (
      <li key={name} class="check">
        <span class="name">{spelledOut(name)}</span>
        <span class="quiet">{spelledOut(reason)}</span>
        <Badge state={verdict} />
      </li>
    ))}
  </ul>
);

const Folded = ({ title, checks }: { title: string; checks: Checks }) =>
  checks.length > 0 && (
    <details class="folded">
      <summary class="quiet">
        {checks.length} {title}
      </summary>
      <Rows checks={checks} />
    </details>
  );

/** Why each check ran, the failed ones first. */
export function CheckList({ submission: { checks, checkCounts } }: { submission: Submission }) {
  const failed = checks.filter(({ verdict }) => verdict === "failed");
  const reused = checks.filter(({ verdict }) => verdict === "reused");
  const ran = [...failed, ...checks.filter(({ verdict }) => verdict !== "failed" && verdict !== "reused")];
  return (
    <Panel title="Checks" aside={`${count(checkCounts.ran, "check")} ran, ${checkCounts.reused} reused`}>
      <Rows checks={ran.slice(0, SHOWN)} />
      <Folded title="more ran" checks={ran.slice(SHOWN)} />
      <Folded title="reused" checks={reused} />
    </Panel>
  );
}
