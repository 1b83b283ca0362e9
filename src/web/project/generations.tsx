import { useState } from "preact/hooks";
import type { App, Project } from "../../http/shapes.ts";
import { short } from "../format.ts";
import { projectPath, useGenerations } from "../live/resources.ts";
import { Badge } from "../parts/badge.tsx";
import { Panel } from "../parts/panel.tsx";
import { Pending } from "../parts/pending.tsx";
import { Screenshot } from "../parts/screenshot.tsx";
import { When } from "../parts/when.tsx";
import { type Rollback, RollbackDialog } from "./rollback-dialog.tsx";

const PAGE = 10;

export function Generations({ project, app }: { project: Project; app: App }) {
  const { data, error } = useGenerations(project);
  const [rollback, setRollback] = useState<Rollback>();
  const [shown, setShown] = useState(PAGE);
  if (!data) return <Pending error={error} />;
  const newest = data.generations[0]?.generation ?? 0;
  return (
    <Panel title="Generations">
      <ol class="rows">
        {data.generations.slice(0, shown).map(({ generation, title, commit, createdAt, hasApp, screenshots }) => (
          <li key={generation} aria-label={`Generation ${generation}`}>
            <div class="generation">
              <span class="number">{generation}</span>
              <div>
                <div class="row">
                  <span class="name">{title}</span>
                  {app.bundle && app.generation === generation && <Badge state="live" />}
                </div>
                <p class="quiet">
                  {short(commit)} · <When at={createdAt} />
                </p>
              </div>
              {hasApp && generation < newest && (
                <button
                  type="button"
                  class="button small"
                  aria-label={`Roll back to generation ${generation}`}
                  onClick={() => setRollback({ targetGeneration: generation, expectedGeneration: newest })}
                >
                  Roll back
                </button>
              )}
            </div>
            {screenshots.length > 0 && (
              <ul class="screenshots" aria-label="Screenshots">
                {screenshots.map((name) => (
                  <li key={name}>
                    <Screenshot
                      name={name}
                      caption={name.replace(/\.png$/, "")}
                      path={`${projectPath(project)}/generations/${generation}/screenshots/${encodeURIComponent(name)}`}
                    />
                  </li>
                ))}
              </ul>
            )}
          </li>
        ))}
        {data.generations.length > shown && (
          <li>
            <button type="button" class="button bare" onClick={() => setShown(shown + PAGE)}>
              Show older
            </button>
          </li>
        )}
      </ol>
      {rollback && <RollbackDialog project={project} rollback={rollback} onClose={() => setRollback(undefined)} />}
    </Panel>
  );
}
