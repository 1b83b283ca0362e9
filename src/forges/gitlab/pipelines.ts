import type { CommitStatusSchema, ExpandedMergeRequestSchema, ProjectSchema } from "@gitbeaker/core";
import { type Readiness, STATUS_NAME } from "../forge.ts";
import { type Client, FULL_PAGES, unless } from "./client.ts";

export type Checks = Readiness["checks"];
type State = Checks[number]["state"];

const STATES: Readonly<Record<string, State>> = {
  success: "success",
  passed: "success",
  // A job is skipped by its own rules, or because another failed, which then shows.
  skipped: "success",
  failed: "failure",
  canceled: "failure",
};
export const stateOf = (status: string): State => STATES[status] ?? "pending";
const wholePipeline = (state: State): Checks => [{ name: "pipeline", state }];

/** The latest job of each name, in each pipeline of a commit. */
export const jobsAt = ({ api }: Client, project: string | number, commit: string): Promise<CommitStatusSchema[]> =>
  api.commits.allStatuses(project, commit, { ...FULL_PAGES, showExpanded: false });

/** In GitLab's order: the request's own before its branch's, and then the newest first. */
export const pipelinesOf = ({ api, slug }: Client, number: number) =>
  api.requests.allPipelines(slug, number, { ...FULL_PAGES, showExpanded: false });

/** Whether GitLab's CI made it, and not a status from outside. */
export const isOwn = (pipeline: Record<string, unknown>): boolean => pipeline.source !== "external";

/** The gate's status is part of a pipeline's, so the jobs are judged and not the pipeline. */
export async function requiredJobs(
  client: Client,
  project: ProjectSchema,
  request: ExpandedMergeRequestSchema,
): Promise<Checks> {
  const { slug } = client;
  const pipeline = await ownPipeline(client, request);
  if (!pipeline) {
    if (await expectsPipeline(client, project, request.sha)) return wholePipeline("pending");
    return toChecks(await jobsAt(client, slug, request.sha));
  }
  // A fork's pipeline runs in the fork.
  const statuses = await jobsAt(client, Number(pipeline.project_id), pipeline.sha);
  const jobs = statuses.filter((job) => job.pipeline_id === pipeline.id && job.name !== STATUS_NAME);
  if (jobs.some((job) => String(job.status) !== "skipped")) return toChecks(jobs);
  if (pipeline.status === "created") return wholePipeline("pending");
  // Without a job it was skipped, or its definition is broken.
  return wholePipeline(project.allow_merge_on_skipped_pipeline && pipeline.status !== "failed" ? "success" : "failure");
}

function toChecks(statuses: readonly CommitStatusSchema[]): Checks {
  const latest = new Map(statuses.toSorted((a, b) => a.id - b.id).map((job) => [job.name, job]));
  return [...latest.values()]
    .filter((job) => job.name !== STATUS_NAME && !job.allow_failure)
    .map((job) => ({ name: job.name, state: stateOf(job.status) }));
}

/** GitLab's own newest pipeline, if it is for this head. `head_pipeline` may be one that the gate's status made. */
async function ownPipeline(client: Client, request: ExpandedMergeRequestSchema) {
  const { api, slug } = client;
  const { head_pipeline: usual } = request;
  const newest = usual && isOwn(usual) ? usual : (await pipelinesOf(client, request.iid)).find(isOwn);
  if (!newest || newest.sha === request.sha) return newest;
  if (newest.ref !== `refs/merge-requests/${request.iid}/merge`) return undefined;
  const mergedResult = await api.commits.show(slug, newest.sha);
  return mergedResult.parent_ids?.includes(request.sha) ? newest : undefined;
}

/** A project without a CI definition may require a pipeline only so as to require the gate's status. */
async function expectsPipeline({ api, slug }: Client, project: ProjectSchema, head: string): Promise<boolean> {
  if (project.builds_access_level === "disabled") return false;
  const path = String(project.ci_config_path || ".gitlab-ci.yml");
  const keptElsewhere = /@|:\/\//.test(path);
  return keptElsewhere || (await unless([404], api.files.show(slug, path, head))) !== undefined;
}
