// Required status checks, workflows and deployments.
import { type Readiness, STATUS_NAME } from "../forge.ts";
import type { Api } from "./api.ts";
import { type Protection, parametersOf, type RepositoryReply, type Rule } from "./protection.ts";
import { type PullReply, sameName, type UserReply } from "./replies.ts";

export type Check = Readiness["checks"][number];
type State = Check["state"];
type StatusReply = { context: string; state: string; creator: UserReply };
type Progress = { id: number; status: string; conclusion: string | null };
type RunReply = Progress & { name: string; app?: { id: number } | null };
type WorkflowRun = Progress & { path: string; event: string; workflow_url: string };

const worst = (states: State[]): State =>
  (["failure", "pending", "success"] as const).find((state) => states.includes(state)) ?? "pending";

const stateOfStatus = ({ state }: StatusReply): State =>
  state === "success" || state === "pending" ? state : "failure";

function stateOfRun({ status, conclusion }: Progress): State {
  if (status !== "completed") return "pending";
  return ["success", "neutral", "skipped"].includes(conclusion ?? "") ? "success" : "failure";
}

const newestFirst = <T extends { id: number }>(items: T[]): T[] => items.toSorted((one, other) => other.id - one.id);

export const requiredChecks = (rules: readonly Rule[]) =>
  parametersOf(rules, "required_status_checks")
    .flatMap((rule) => rule.required_status_checks ?? [])
    .filter(({ context }) => !sameName(context, STATUS_NAME));

/** GitHub offers a fine-grained token no permission for check runs, so it reads only public ones. */
export const seesCheckRuns = (api: Api, repository: RepositoryReply): boolean =>
  !(api.isFineGrained && repository.private);

const workflowRuns = (api: Api, head: string): Promise<WorkflowRun[]> =>
  api.list(`read the workflow runs of ${head}`, "actions/runs", { head_sha: head }, "workflow_runs");

/** Each job of Actions is a check run of the same name. */
async function jobsAsRuns(api: Api, head: string, needsApp: boolean): Promise<RunReply[]> {
  const what = `read the jobs of ${head}`;
  const app = needsApp ? await api.call<{ id: number }>(what, "GET", "/apps/github-actions") : undefined;
  const jobs: RunReply[] = [];
  for (const { id } of await workflowRuns(api, head))
    jobs.push(...(await api.list<RunReply>(what, `actions/runs/${id}/jobs`, { filter: "latest" }, "jobs")));
  return jobs.map((job) => ({ ...job, app }));
}

/** A required name may be a status, a check run or both, and then both must pass. */
export async function statusChecks(api: Api, head: string, pull: PullReply, protection: Protection): Promise<Check[]> {
  const required = requiredChecks(protection.rules);
  if (required.length === 0) return [];
  const what = `read the checks of ${head}`;
  const seesAll = seesCheckRuns(api, protection.repository);
  const isPinned = required.some((check) => check.integration_id);
  const [statuses, runs] = await Promise.all([
    api.list<StatusReply>(what, `commits/${head}/statuses`),
    (seesAll
      ? api.list<RunReply>(what, `commits/${head}/check-runs`, { filter: "latest" }, "check_runs")
      : jobsAsRuns(api, head, isPinned)
    ).then(newestFirst),
  ]);

  function reportsOf({ context, integration_id: app }: (typeof required)[number]): State[] {
    // A status does not name its app, but one that a person posted is no app's.
    const status = statuses.find((item) => sameName(item.context, context) && (!app || item.creator?.type === "Bot"));
    const run = runs.find((item) => item.name === context && (!app || item.app?.id === app));
    return [...(status ? [stateOfStatus(status)] : []), ...(run ? [stateOfRun(run)] : [])];
  }
  // GitHub's summary vouches for a check that cannot be seen, where GitHub will also enforce it.
  const isVouchedFor =
    pull.head.sha === head &&
    ["clean", "unstable", "has_hooks"].includes(pull.mergeable_state ?? "") &&
    protection.rules.every(({ type, bypass }) => type !== "required_status_checks" || bypass === "never");
  return [...new Set(required.map(({ context }) => context))].map((name): Check => {
    const reports = required.filter(({ context }) => context === name).map(reportsOf);
    if (seesAll || reports.every((found) => found.length > 0)) return { name, state: worst(reports.map(worst)) };
    if (isVouchedFor) return { name, state: "success" };
    return { name: `${name} (a fine-grained token sees only statuses and Actions jobs)`, state: "pending" };
  });
}

export async function requiredWorkflows(api: Api, head: string, { rules, repository }: Protection): Promise<Check[]> {
  const required = parametersOf(rules, "workflows").flatMap((rule) => rule.workflows ?? []);
  if (required.length === 0) return [];
  const runs = newestFirst(await workflowRuns(api, head)).filter(({ event }) => event.startsWith("pull_request"));
  return required.map(({ path, repository_id }) => {
    // A request can add a file of the same path, whose run must not stand in for another repository's workflow.
    const run = runs.find(
      (one) =>
        `/${one.path.replace(/@.*/, "")}`.endsWith(`/${path}`) &&
        (repository_id === repository.id || one.workflow_url.includes("/required_workflows/")),
    );
    return { name: `workflow ${path}`, state: run ? stateOfRun(run) : "pending" };
  });
}

export function requiredDeployments(api: Api, sha: string, rules: readonly Rule[]): Promise<Check[]> {
  const what = `read the deployments of ${sha}`;
  async function stateIn(environment: string): Promise<State> {
    const [last] = newestFirst(await api.list<{ id: number }>(what, "deployments", { sha, environment }));
    if (!last) return "pending";
    const [status] = await api.list<{ state: string }>(what, `deployments/${last.id}/statuses`);
    if (status?.state === "success") return "success";
    return status?.state === "failure" || status?.state === "error" ? "failure" : "pending";
  }
  const names = parametersOf(rules, "required_deployments").flatMap(
    (rule) => rule.required_deployment_environments ?? [],
  );
  return Promise.all(names.map(async (name) => ({ name: `deployment to ${name}`, state: await stateIn(name) })));
}
