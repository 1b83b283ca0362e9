import type { WorkspaceList } from "../../http/shapes.ts";
import { Land } from "../controls/controls.tsx";
import { someOf } from "../format.ts";
import { useWorkspaces } from "../live/resources.ts";
import { Badge, Tag } from "../parts/badge.tsx";
import { Choice, Filters, Pages, Search } from "../parts/filters.tsx";
import { Empty } from "../parts/panel.tsx";
import { Pending } from "../parts/pending.tsx";
import { Prose } from "../parts/prose.tsx";
import { link, useRoute, withQuery } from "../route.ts";
import { inStacks } from "./stacks.ts";
import { OPEN_STATES } from "./state.ts";

type Workspace = WorkspaceList["workspaces"][number];

const PAGE = 50;
const OVERLAPS = 3;
const DEEPEST = 4;

const isIn = (states: string, { submission }: Workspace): boolean =>
  states.split(",").includes(submission?.state ?? "");
/** One that git has not looked at yet, or not lately, may have commits. */
const canLand = (one: Workspace, mayBeStale = false): boolean =>
  (one.ahead > 0 || !one.head || mayBeStale) && !one.problem && !isIn(OPEN_STATES, one);

const FILTERS = new Map<string, { label: string; test: (one: Workspace) => boolean }>([
  ["unlanded", { label: "Not in the queue, with commits", test: canLand }],
  ["queued", { label: "In the queue", test: (one) => isIn(OPEN_STATES, one) }],
  [
    "trouble",
    {
      label: "Failed, in conflict or broken",
      test: (one) => isIn("failed,conflict,error", one) || one.conflicts.length > 0 || one.problem !== null,
    },
  ],
  ["dirty", { label: "Uncommitted", test: ({ dirty }) => dirty }],
]);

export const NoWorkspaces = ({ rig }: { rig: string }) => (
  <Empty title="No workspaces" hint={`Run \`slipway start <item> --rig ${rig}\`.`} />
);

/** Of an open one, only the queue knows whether it is moving. */
export function LastSubmission({ rig, submission }: { rig: string; submission: Workspace["submission"] }) {
  if (!submission) return null;
  const { id, kind, state } = submission;
  return (
    <a class="row end last" href={link("rigs", rig, id)}>
      {kind === "check" && <Tag>check only</Tag>} #{id}{" "}
      <Badge state={state === "queued" || state === "testing" ? "in the queue" : state} />
    </a>
  );
}

function Row({ rig, one, depth, mayBeStale }: { rig: string; one: Workspace; depth: number; mayBeStale?: boolean }) {
  const { item, agent, branch, target, port, head, parent, dirty, ahead, behind, conflicts, overlaps = [] } = one;
  return (
    <li class={depth > 0 ? "entry stacked" : "entry"} style={{ "--depth": Math.min(depth, DEEPEST) }}>
      <div class="row">
        <span class="name">{item}</span>
        {parent && <Tag>stacked on {parent}</Tag>}
        {dirty && <Badge state="uncommitted" />}
        <LastSubmission rig={rig} submission={one.submission} />
      </div>
      <div>
        <p class="quiet dotted">
          {[agent, branch, port && `port ${port}`, head && `${ahead} ahead, ${behind} behind`].map(
            (fact, index) => fact && <span key={index}>{fact}</span>,
          )}
        </p>
        {conflicts.length > 0 && (
          <p class="wrong">
            In conflict with {target}: {someOf(conflicts)}
          </p>
        )}
        {overlaps.slice(0, OVERLAPS).map((other) => (
          <p class="quiet" key={other.item}>
            Overlaps {other.item}: {someOf(other.paths)}
          </p>
        ))}
        {one.overlapCount > OVERLAPS && <p class="quiet">Overlaps {one.overlapCount - OVERLAPS} more</p>}
        {one.problem && (
          <div class="wrong">
            <Prose text={one.problem} />
          </div>
        )}
      </div>
      <div class="row actions">
        {canLand(one, mayBeStale) && <Land rig={rig} item={item} target={target} />}
        <a
          class="button small bare"
          aria-label={`History of ${item}`}
          href={withQuery(link("rigs", rig, "submissions"), { item })}
        >
          History
        </a>
      </div>
    </li>
  );
}

export function Workspaces({ rig }: { rig: string }) {
  const { data, error } = useWorkspaces(rig);
  const { q = "", show = "", page } = useRoute().query;
  const wanted = q.trim().toLowerCase();
  const matches = (one: Workspace): boolean =>
    [one.item, one.agent, one.branch, one.parent].some((text) => text?.toLowerCase().includes(wanted)) &&
    (FILTERS.get(show)?.test(one) ?? true);
  const found = inStacks(data?.workspaces.filter(matches).reverse() ?? []);
  const last = Math.ceil(found.length / PAGE);
  const at = Math.max(1, Math.min(Number.parseInt(page ?? "", 10) || 1, last));
  const shown = found.slice((at - 1) * PAGE, at * PAGE);
  const pageAt = (number: number) => withQuery(link("rigs", rig, "workspaces"), { q, show, page: String(number) });
  const range = `${(at - 1) * PAGE + 1}–${(at - 1) * PAGE + shown.length} of ${found.length}, newest first`;
  const options = Object.fromEntries([["All", ""], ...[...FILTERS].map(([name, { label }]) => [label, name])]);
  return (
    <section class="panel" aria-label="Workspaces">
      <Filters>
        <Search label="Search" hint="Item, agent or branch" />
        <Choice label="Show" name="show" options={options} />
      </Filters>
      {!data && <Pending error={error} />}
      {data?.workspaces.length === 0 && <NoWorkspaces rig={rig} />}
      {Boolean(data?.workspaces.length) && found.length === 0 && (
        <Empty
          title="No workspace matches"
          hint="One that was finished is gone, but its submissions can be searched."
        />
      )}
      <ul class="rows">
        {shown.map(({ one, depth }) => (
          <Row key={one.item} rig={rig} one={one} depth={depth} mayBeStale={data?.mayBeStale} />
        ))}
      </ul>
      {found.length > 0 && (
        <Pages
          about={data?.inspectedAt ? range : `${range}. Git is still looking at them.`}
          links={{ Previous: at > 1 && pageAt(at - 1), Next: at < last && pageAt(at + 1) }}
        />
      )}
    </section>
  );
}
