// On GitLab a status is a job in a pipeline, and counts towards that pipeline's result. So only a verdict may colour the
// team's pipeline, and nothing may hold it open: deployments and security policies wait for it to end.
import type { CommitablePipelineStatus, CommitStatusSchema } from "@gitbeaker/core";
import { type CommitStatus, STATUS_NAME } from "../forge.ts";
import { repeatable } from "../once.ts";
import { type Client, FULL_PAGES, rejectionOf } from "./client.ts";
import { isOwn, jobsAt, pipelinesOf } from "./pipelines.ts";

/** A canceled job would cancel its pipeline's result. A skipped one leaves it as it is. */
const STATES = { pending: "pending", success: "success", failure: "failed", error: "skipped", withdrawn: "skipped" };
const LONGEST_DESCRIPTION = 255;

export const headRef = (number: number): string => `refs/merge-requests/${number}/head`;

/** Without `pipelineId`, GitLab makes a pipeline for the status. */
interface Place {
  readonly ref: string;
  readonly pipelineId?: number;
}

const placeOf = ({ ref, pipeline_id }: CommitStatusSchema): Place => ({ ref, pipelineId: Number(pipeline_id) });

/** Where the commit's request shows a status. Left to itself, GitLab takes the newest pipeline, even the target's. */
async function requestsPlace(
  client: Client,
  commit: string,
  jobs: readonly CommitStatusSchema[],
  isVerdict: boolean,
): Promise<Place | undefined> {
  const requests = await client.api.commits.allMergeRequests(client.slug, commit, FULL_PAGES);
  const ofHead = requests.filter(({ sha }) => sha === commit);
  const request = ofHead.find(({ state }) => state === "opened") ?? ofHead[0];
  if (!request) return undefined;
  // No branch here holds a fork's head.
  const ref = request.source_project_id === request.target_project_id ? request.source_branch : headRef(request.iid);
  const newest = jobs.toSorted((a, b) => Number(b.pipeline_id) - Number(a.pipeline_id));
  const job = newest.find((one) => one.ref === headRef(request.iid)) ?? newest.find((one) => one.ref === ref);
  if (job) return placeOf(job);
  const teams = (await pipelinesOf(client, request.iid)).filter(isOwn);
  // One without jobs is skipped or broken, and the status would become its whole result.
  if (teams.some((one) => one.sha === commit && one.ref === ref)) return undefined;
  return isVerdict || teams.length === 0 ? { ref } : undefined;
}

async function post({ api, slug }: Client, commit: string, place: Place, state: string, description: string) {
  const options = { name: STATUS_NAME, description, ...place };
  // The library does not know of `skipped`.
  await repeatable(() => api.commits.editStatus(slug, commit, state as CommitablePipelineStatus, options)).catch(
    (error: unknown) => {
      // Pending twice is an error, and the first description stays.
      if (state !== "pending" || !rejectionOf(error)?.words.includes("Cannot transition status")) throw error;
    },
  );
}

async function jobState({ api, slug }: Client, state: CommitStatus["state"], isTeams: boolean): Promise<string> {
  if (isTeams) return state === "pending" ? "skipped" : STATES[state];
  // Alone in its pipeline, the status is what "Pipelines must succeed" goes by.
  const wouldPass = STATES[state] === "skipped" && (await api.projects.show(slug)).allow_merge_on_skipped_pipeline;
  return wouldPass ? "canceled" : STATES[state];
}

export async function setStatus(client: Client, commit: string, { state, description }: CommitStatus): Promise<void> {
  const words = [...description].slice(0, LONGEST_DESCRIPTION).join("");
  const jobs = await jobsAt(client, client.slug, commit);
  // Every earlier status is replaced, or one in an older pipeline would stay pending for ever.
  const places = jobs.filter(({ name }) => name === STATUS_NAME).map(placeOf);
  const shown =
    STATES[state] === "skipped" ? undefined : await requestsPlace(client, commit, jobs, state !== "pending");
  if (shown && !places.some(({ pipelineId }) => pipelineId === shown.pipelineId)) places.push(shown);
  for (const place of places) {
    const isTeams = jobs.some(({ name, pipeline_id }) => pipeline_id === place.pipelineId && name !== STATUS_NAME);
    await post(client, commit, place, await jobState(client, state, isTeams), words);
  }
}
