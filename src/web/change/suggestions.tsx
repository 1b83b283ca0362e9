import { useEffect, useState } from "preact/hooks";
import type { Project, Suggestions } from "../../http/shapes.ts";
import { call } from "../live/api.ts";
import { projectPath } from "../live/resources.ts";
import { useDraft } from "./text-box.tsx";

interface Props {
  readonly project: Project;
  /** What is in the box now. A pick sets it aside, unless it was a suggestion itself. */
  readonly typed: string;
  readonly onPick: (goal: string) => void;
}

/** Asked once for each generation, not on each event: a call that fails is not cached, and counts towards the cap. */
export function SuggestionPills({ project, typed, onPick }: Props) {
  const [goals, setGoals] = useState<readonly string[]>([]);
  const [stored, store] = useDraft(`set-aside:${project.id}`);
  const setAside: string[] = JSON.parse(stored || "[]");
  useEffect(() => {
    const asking = new AbortController();
    call<Suggestions>(`${projectPath(project)}/suggestions`, { signal: asking.signal }).then(
      ({ suggestions }) => setGoals(suggestions),
      () => setGoals([]),
    );
    return () => asking.abort();
  }, [project.canonical.generation]);
  function pick(goal: string): void {
    const own = typed.trim() === "" || goals.includes(typed) ? [] : [typed];
    store(JSON.stringify([...new Set([...own, ...setAside])].filter((text) => text !== goal)));
    onPick(goal);
  }
  if (goals.length + setAside.length === 0) return null;
  return (
    <ul class="pills" aria-label="Suggestions">
      {goals.map((goal) => (
        <li key={goal}>
          <button type="button" class="pill" onClick={() => pick(goal)}>
            {goal}
          </button>
        </li>
      ))}
      {setAside.map((goal) => (
        <li key={`own ${goal}`}>
          <button type="button" class="pill own clipped" onClick={() => pick(goal)}>
            <span class="quiet">Back to yours:</span> {goal}
          </button>
        </li>
      ))}
    </ul>
  );
}
