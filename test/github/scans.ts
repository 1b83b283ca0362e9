// What reports on a commit besides statuses and check runs: Actions, code scanning and deployments.
import { failure, NOT_FOUND, page, SLUG } from "./state.ts";

export const ACTIONS_APP = 15368;

/** A run of a workflow. Its jobs, `{name: conclusion}`, are check runs too. A null conclusion is one in progress. */
export function addWorkflowRun(state, head_sha, { jobs = {}, ...more }) {
  const progress = (conclusion) => ({ status: conclusion ? "completed" : "in_progress", conclusion });
  const id = state.nextId();
  const { path = ".github/workflows/ci.yml", conclusion = "success", isRequired = false } = more;
  const workflow_url = `${state.url}/api/v3/repos/${SLUG}/actions/${isRequired ? "required_workflows" : "workflows"}/1`;
  state.workflowRuns.push({
    id,
    head_sha,
    event: "pull_request",
    path,
    workflow_url,
    isRequired,
    ...progress(conclusion),
  });
  for (const [name, result] of Object.entries(jobs)) {
    state.runs.push({ id: state.nextId(), run_id: id, head_sha, name, app: { id: ACTIONS_APP }, ...progress(result) });
  }
}

/** An analysis of main or, as by a `pull_request` workflow, of a request's trial merge. */
export function addAnalysis(state, number?, category = "js") {
  const { repository } = state;
  const head = number && state.pull(number).pull.head;
  const commit_sha = head ? repository.merge(repository.tip(), head, "Trial merge") : repository.tip();
  const ref = number ? `refs/pull/${number}/merge` : "refs/heads/main";
  state.analyses.unshift({ ref, commit_sha, head, category, error: "", tool: { name: "CodeQL" } });
}

export function scanRoutes(state) {
  const wrapped = (call, name, items) => page(call, items, (list) => ({ total_count: items.length, [name]: list }));
  const ofTool = ({ query }, items) =>
    items.filter(
      ({ ref, tool }) =>
        tool.name === query.tool_name && (query.pr ? ref.startsWith(`refs/pull/${query.pr}/`) : ref === query.ref),
    );
  return {
    "GET /actions/runs": (call) => {
      const runs = state.workflowRuns.filter(({ head_sha }) => head_sha === call.query.head_sha);
      return wrapped(call, "workflow_runs", runs.map(({ isRequired: _, ...run }) => run).reverse());
    },
    "GET /actions/runs/:id/jobs": (call) => {
      const jobs = state.runs.filter(({ run_id }) => run_id === Number(call.params.id));
      return wrapped(
        call,
        "jobs",
        jobs.map(({ app: _, ...job }) => job),
      );
    },
    "GET /code-scanning/analyses": (call) => {
      const analyses = ofTool(call, state.analyses).map(({ head: _, ...analysis }) => analysis);
      return analyses.length > 0 ? page(call, analyses) : failure(404, "no analysis found");
    },
    "GET /code-scanning/alerts": (call) =>
      page(
        call,
        ofTool(call, state.alerts).map(({ number, rule, tool }) => ({ number, rule, tool })),
      ),
    "GET /deployments": (call) => {
      const { sha, environment } = call.query;
      const found = state.deployments.filter((one) => one.sha === sha && one.environment === environment);
      return page(call, found.map(({ id }) => ({ id, sha, environment })).reverse());
    },
    "GET /deployments/:id/statuses": (call) => {
      const deployment = state.deployments.find(({ id }) => id === Number(call.params.id));
      return deployment ? page(call, [{ state: deployment.state }]) : NOT_FOUND;
    },
    "GET /git/commits/:sha": ({ params: { sha } }) => {
      if (!state.repository.hasCommit(sha)) return NOT_FOUND;
      const parents = state.repository.git("log", "-1", "--format=%P", sha).split(" ").filter(Boolean);
      return { sha, parents: parents.map((parent) => ({ sha: parent })) };
    },
  };
}
