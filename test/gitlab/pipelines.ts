// GitLab has no commit status apart from pipelines: a status is a job in one.
import { Reply } from "../stand-in/server.ts";
import { failure, PROJECT_ID } from "./names.ts";

const isOpen = (status) => status === "pending" || status === "running";

export function createPipelines(repository, stamp) {
  const [pipelines, statuses] = [[], []];

  function addPipeline(fields) {
    pipelines.unshift({ ...stamp(), project_id: PROJECT_ID, source: "push", ...fields });
    return pipelines[0];
  }
  const jobsOf = (pipeline) => statuses.filter((job) => job.pipeline_id === pipeline.id && !job.retried);
  function addJob(pipeline, fields) {
    for (const job of jobsOf(pipeline)) job.retried = job.name === fields.name;
    const { id: pipeline_id, sha, ref } = pipeline;
    statuses.push({ ...stamp(), pipeline_id, sha, ref, allow_failure: false, ...fields });
    return statuses.at(-1);
  }

  /** Once it has a job, its jobs decide, even if its definition is broken. */
  function pipelineStatus(pipeline) {
    const states = jobsOf(pipeline).flatMap((job) => (job.allow_failure ? [] : job.status));
    if (states.length === 0) return pipeline.status;
    if (states.some(isOpen)) return "running";
    return ["manual", "failed", "canceled", "success"].find((state) => states.includes(state)) ?? "skipped";
  }

  /** Those of the request itself come before those of its branch, and then the newest first. */
  function pipelinesOf({ iid, source_branch, source_project_id }) {
    const own = pipelines.filter(
      ({ source, ref }) => source === "merge_request_event" && ref.startsWith(`refs/merge-requests/${iid}/`),
    );
    const ofBranch = pipelines.filter(
      ({ ref, project_id }) => ref === source_branch && project_id === source_project_id,
    );
    return [...own, ...ofBranch].map((pipeline) => ({ ...pipeline, status: pipelineStatus(pipeline) }));
  }
  const headPipeline = (request) =>
    pipelinesOf(request).find(
      ({ sha, ref }) =>
        sha === request.sha || (ref.endsWith("/merge") && repository.git("rev-parse", `${sha}^2`) === request.sha),
    );

  /** A status joins the commit's newest pipeline, whatever its branch, unless the caller says which. Or it makes one. */
  function postStatus(sha, body, author) {
    const { state, name = "default", description, pipeline_id } = body;
    if (!["pending", "running", "success", "failed", "canceled", "skipped"].includes(state))
      return new Reply(400, { error: "state does not have a valid value" });
    if ([...(description ?? "")].length > 255)
      return failure(400, { description: ["is too long (maximum is 255 characters)"] });
    const existing = pipelines
      .filter((p) => p.sha === sha && p.project_id === PROJECT_ID)
      .find((p) => p.ref === (body.ref ?? p.ref) && p.id === (pipeline_id ?? p.id));
    const holder = () => repository.git("branch", "--format=%(refname:short)", "--contains", sha).split("\n")[0];
    const ref = body.ref ?? existing?.ref ?? holder();
    if (!ref) return failure(404, "404 References for commit Not Found");
    if (pipeline_id && !existing) return failure(404, "404 Pipeline for pipeline_id, sha and ref Not Found");
    const pipeline = existing ?? addPipeline({ sha, ref, source: "external" });
    const open = jobsOf(pipeline).find((job) => job.name === name && isOpen(job.status));
    if (open && (state === "pending" || state === open.status))
      return failure(
        400,
        `Cannot transition status via :${state === "pending" ? "enqueue" : "run"} from :${open.status}`,
      );
    const fields = { name, status: state, description, author };
    return new Reply(201, open ? Object.assign(open, fields) : addJob(pipeline, fields));
  }

  return { pipelines, statuses, addPipeline, addJob, jobsOf, pipelineStatus, pipelinesOf, headPipeline, postStatus };
}
