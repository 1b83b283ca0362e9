import { count, short } from "../format.ts";
import { useSubmissionDiff } from "../live/resources.ts";
import { Diff } from "../parts/diff.tsx";
import { Few } from "../parts/few.tsx";
import { Empty, Panel } from "../parts/panel.tsx";
import { When } from "../parts/when.tsx";

/** A submission's commits, files and diff. */
export function OwnWork({ rig, id }: { rig: string; id: string }) {
  const { data, error } = useSubmissionDiff(rig, id);
  if (!data && error)
    return (
      <Panel title="Diff">
        <Empty title={error.message} hint={error.hint} />
      </Panel>
    );
  return (
    <>
      {data && data.commitCount > 0 && (
        <Panel title="Commits" aside={count(data.commitCount, "commit")}>
          <Few name="commits" items={data.commits.toReversed()} few={5}>
            {(shown) => (
              <ul class="rows">
                {shown.map(({ commit, subject, author, at }) => (
                  <li key={commit}>
                    <div class="row">
                      <code class="quiet">{short(commit)}</code>
                      <span>{subject}</span>
                      <span class="end quiet">{author}</span>
                      <When at={at} />
                    </div>
                  </li>
                ))}
              </ul>
            )}
          </Few>
        </Panel>
      )}
      <Diff data={data} />
    </>
  );
}
