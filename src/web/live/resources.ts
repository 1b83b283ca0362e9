// What the pages read, and the events that make each stale.
import type {
  App,
  Board,
  Change,
  ChangeDiff,
  ChangeList,
  GenerationList,
  Overview,
  Project,
  ProjectList,
  ServerEvent,
  Stats,
  SubmissionDetail,
  SubmissionDiff,
  SubmissionList,
  WorkspaceList,
} from "../../http/shapes.ts";
import { type Query, withQuery } from "../route.ts";
import { call } from "./api.ts";
import { useLive } from "./use-live.ts";

// An edit in a workspace and someone else's push make no event, so rigs are also read by the clock.
const ONE_RIG_MS = 5000;
const ALL_RIGS_MS = 30_000;

export const rigPath = (rig: string): string => `/rigs/${encodeURIComponent(rig)}`;
export const submissionPath = (rig: string, id: string | number): string =>
  `${rigPath(rig)}/submissions/${encodeURIComponent(id)}`;
export const changePath = (rig: string, id: string | number): string =>
  `${rigPath(rig)}/changes/${encodeURIComponent(id)}`;
export const projectPath = ({ id }: Project): string => `/projects/${id}`;

const ofRig = (rig: string) => (event: ServerEvent) =>
  event.type === "runner" || (event.type === "rig" && event.rig === rig);
const ofProject =
  ({ id }: Project) =>
  (event: ServerEvent) =>
    event.type === "project" && event.id === id;

async function allProjects(): Promise<Project[]> {
  const projects: Project[] = [];
  for (let query: string | null = ""; query !== null; ) {
    const page: ProjectList = await call(`/projects?limit=100${query}`);
    projects.push(...page.projects);
    query = page.nextCursor && `&cursor=${encodeURIComponent(page.nextCursor)}`;
  }
  return projects;
}

export const useProjects = () => useLive(allProjects, ({ type }) => type === "project");
export const useOverview = () =>
  useLive(
    () => call<Overview>("/overview"),
    ({ type }) => type !== "submission",
    { everyMs: ALL_RIGS_MS },
  );
export const useBoard = (rig: string) =>
  useLive(
    () => call<Board>(`${rigPath(rig)}/board`),
    (event) => ofRig(rig)(event) || (event.type === "change" && event.rig === rig),
    { everyMs: ONE_RIG_MS },
  );
export const useWorkspaces = (rig: string) =>
  useLive(() => call<WorkspaceList>(`${rigPath(rig)}/workspaces`), ofRig(rig), { everyMs: ONE_RIG_MS });
export function useSubmissionList(rig: string, query: Query) {
  const path = withQuery(`${rigPath(rig)}/submissions`, query);
  return useLive(() => call<SubmissionList>(path), ofRig(rig), { subject: path });
}
/** By the clock alone, since each answer reads every trial of its days. */
export function useStats(rig: string, days: string | undefined) {
  const path = withQuery(`${rigPath(rig)}/stats`, { days });
  return useLive(
    () => call<Stats>(path),
    () => false,
    { everyMs: ALL_RIGS_MS, subject: path },
  );
}
export const useSubmissionDiff = (rig: string, id: string) =>
  useLive(
    () => call<SubmissionDiff>(`${submissionPath(rig, id)}/diff`),
    () => false,
  );
export const useSubmission = (rig: string, id: string) =>
  useLive(() => call<SubmissionDetail>(submissionPath(rig, id)), ofRig(rig));
export const useProject = (slug: string) =>
  useLive(
    () => call<Project>(`/projects/${encodeURIComponent(slug)}`),
    (event) => event.type === "project" && event.slug === slug,
  );
export const useApp = (project: Project) => useLive(() => call<App>(`${projectPath(project)}/app`), ofProject(project));
export const useGenerations = (project: Project) =>
  useLive(() => call<GenerationList>(`${projectPath(project)}/generations`), ofProject(project));
export const useChanges = (rig: string, limit: number) =>
  useLive(
    () => call<ChangeList>(`${rigPath(rig)}/changes?limit=${limit}`),
    (event) => event.type === "project" || (event.type === "change" && event.rig === rig),
  );
export const useChange = (rig: string, id: string) =>
  useLive(
    () => call<Change>(changePath(rig, id)),
    (event) => event.type === "project" || ((event.type === "change" || event.type === "rig") && event.rig === rig),
    { everyMs: ONE_RIG_MS },
  );
export const useSubmissions = (rig: string, ids: readonly number[]) =>
  useLive(() => Promise.all(ids.map((id) => call<SubmissionDetail>(submissionPath(rig, id)))), ofRig(rig));
export const useDiff = (rig: string, id: number, task: string | undefined) =>
  useLive(
    () => call<ChangeDiff>(`${changePath(rig, id)}/diff${task ? `?task=${encodeURIComponent(task)}` : ""}`),
    (event) => event.type === "change" && event.id === id,
  );
