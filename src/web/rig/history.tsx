import { count } from "../format.ts";
import { useSubmissionList } from "../live/resources.ts";
import { Chip, Choice, Filters, Pages, Search } from "../parts/filters.tsx";
import { Empty } from "../parts/panel.tsx";
import { Pending } from "../parts/pending.tsx";
import { link, useRoute, withQuery } from "../route.ts";
import { OPEN_STATES } from "./state.ts";
import { SubmissionRows } from "./submission-row.tsx";

const STATES = {
  Any: "",
  Open: OPEN_STATES,
  Running: "testing",
  Held: "held",
  Landed: "landed",
  Failed: "failed",
  Conflict: "conflict",
  "No verdict": "error",
  "Held or gone wrong": "held,failed,conflict,error",
  Withdrawn: "withdrawn",
  "Passed a check": "passed",
};

export function History({ rig }: { rig: string }) {
  const { q, item, agent, state, kind, cursor } = useRoute().query;
  const filter = { q, item, agent, state, kind };
  const { data, error } = useSubmissionList(rig, { ...filter, kind: kind || "all", cursor });
  const pageAt = (at?: string): string => withQuery(link("rigs", rig, "submissions"), { ...filter, cursor: at });
  return (
    <section class="panel" aria-label="Submissions">
      <Filters>
        <Search label="Search" hint="Item, agent, check, output, number or commit" />
        <Choice label="State" name="state" options={STATES} />
        <Choice label="Kind" name="kind" options={{ Any: "", "To land": "land", "Check only": "check" }} />
        <Chip label="Item" name="item" />
        <Chip label="Agent" name="agent" />
      </Filters>
      {!data && <Pending error={error} />}
      {data?.submissions.length === 0 &&
        (Object.values(filter).some(Boolean) || cursor ? (
          <Empty title="No submission matches" hint="Try a shorter search, or fewer filters." />
        ) : (
          <Empty title="Nothing submitted yet" hint="Commit in a workspace, then run `slipway land`." />
        ))}
      {data && <SubmissionRows rig={rig} submissions={data.submissions} />}
      {data && (
        <Pages
          about={`${count(data.submissions.length, "submission")}${data.nextCursor ? ", and there are older ones" : ""}`}
          links={{ Newest: Boolean(cursor) && pageAt(), Older: data.nextCursor !== null && pageAt(data.nextCursor) }}
        />
      )}
    </section>
  );
}
