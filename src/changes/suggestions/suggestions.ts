// The model only orders a fixed list, so nothing that it writes reaches a page.
import { errorCode, explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { MINUTE } from "../../host/values/duration.ts";
import { isCode } from "../../projects/artifacts.ts";
import { bindProject } from "../../projects/find.ts";
import { projectView } from "../../projects/view.ts";
import type { Binding } from "../../rigs/binding.ts";
import { loadSettings } from "../../settings/settings.ts";
import { changesOf } from "../../store/apps/changes.ts";
import type { Project } from "../../store/apps/projects.ts";
import { claimRankingCall, rankingOf, saveRanking } from "../../store/apps/suggestions.ts";
import { withLock } from "../../store/processes/locks.ts";
import { chooseModel, type Model } from "../models/model.ts";
import { findJson } from "../models/reply.ts";
import { bullet, listWithin, section } from "../prompts/parts.ts";
import { repositorySections } from "../prompts/repository.ts";
import { repositoryAt } from "../prompts/setting.ts";
import { EXTEND_GOALS, START_GOALS } from "./goals.ts";

export interface Suggestions {
  readonly suggestions: string[];
  readonly generation: number;
}

const CALLS_A_DAY = 100;
const SHOWN = 4;
const MOST_PATHS = 200;
const REPOSITORY_BYTES = 16 * 1024;
const MOST_GOALS = 5;
const PATIENCE_MS = MINUTE;

const INSTRUCTIONS = `Rank the numbered candidates below by how well each suits this project as its next goal. Use no tools.
Put last whatever it has, or has asked for, already.
Answer with one JSON object and nothing else, with at least ${SHOWN} numbers: {"ranking": [<numbers, best first>]}

`;

async function rankingQuestion({ host, git, rig }: Binding, project: Project, commit: string | null) {
  const repository = commit ? await repositoryAt(git, commit) : { files: [] };
  const goals = changesOf(host, rig.id, MOST_GOALS).map(({ goal }) => goal);
  const candidates = repository.files.some(isCode) ? EXTEND_GOALS : START_GOALS;
  const prompt = [
    INSTRUCTIONS,
    section("Project", bullet(project.name)),
    repositorySections(repository, REPOSITORY_BYTES, { mostPaths: MOST_PATHS }),
    section("Latest goals, newest first", listWithin(goals, Infinity)),
    section("Candidates", candidates.map((goal, position) => `${position}. ${goal}`).join("\n")),
  ].join("");
  return { prompt, candidates };
}

/** Repeats, and whatever is no position in the list, are passed over. */
function topOf(reply: string, candidates: readonly string[]): string[] {
  const found = findJson(reply, "ranking");
  const ranking: unknown[] = "value" in found && Array.isArray(found.value.ranking) ? found.value.ranking : [];
  const texts = ranking.flatMap((position) => (typeof position === "number" ? (candidates[position] ?? []) : []));
  if (texts.length === 0) throw new Error("The model's answer ranks none of the goals.");
  return [...new Set(texts)].slice(0, SHOWN);
}

function sayWhyNone(host: Host, { slug }: Project, error: unknown): void {
  if (errorCode(error) !== "no_model") host.warn(`No suggestions for ${slug}: ${explain(error).message}`);
}

async function rank(host: Host, project: Project, model: Model, commit: string | null): Promise<string[]> {
  try {
    const binding = await bindProject(host, project);
    const { prompt, candidates } = await rankingQuestion(binding, project, commit);
    if (!claimRankingCall(host, new Date(Date.now()).toISOString().slice(0, 10), CALLS_A_DAY)) return [];
    const reply = await model.ask({ binding, role: "rank", prompt, signal: AbortSignal.timeout(PATIENCE_MS) });
    return topOf(reply, candidates);
  } catch (error) {
    sayWhyNone(host, project, error);
    return [];
  }
}

/** Empty with no model, at the day's cap, or when the call fails. Only a list that is not empty is final. */
export async function suggestionsFor(host: Host, project: Project): Promise<Suggestions> {
  const { generation, commit } = projectView(host, project).canonical;
  const answer = (suggestions: string[]): Suggestions => ({ suggestions, generation });
  if (project.status === "archived" || project.rigId === null) return answer([]);
  const before = rankingOf(host, project.id, generation);
  const model = await loadSettings(host)
    .then((settings) => chooseModel(host, settings))
    .catch((error: unknown) => sayWhyNone(host, project, error));
  if (!model) return answer([]);
  if (before?.goals.length) return answer(before.goals);
  return withLock(host, `suggestions-${project.id}`, async () => {
    // A call that ended while this request waited is its answer too, even one that failed.
    const meanwhile = rankingOf(host, project.id, generation);
    if (meanwhile && meanwhile.attempts !== before?.attempts) return answer(meanwhile.goals);
    const goals = await rank(host, project, model, commit);
    saveRanking(host, project.id, generation, goals);
    return answer(goals);
  });
}
