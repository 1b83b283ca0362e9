// Replies follow GitLab's REST reference (doc/api), with the fields that the adapter reads.
import { paged, Reply, router } from "../stand-in/server.ts";
import { approvalsLeft, isDraft, merge, mergeChecks, mergeStatus, squashesOnMerge } from "./merging.ts";
import { FORK_ID, failure, PROJECT_ID, USERS } from "./names.ts";

const P = "/api/v4/projects/:project";
const MR = `${P}/merge_requests/:iid`;
const NOTES = `${P}/:kind/:iid/notes`;

function found(value, what = "Not found") {
  if (!value) throw failure(404, `404 ${what}`);
  return value;
}

function page(call, items) {
  const { items: some, page, size, next, link } = paged(call, items, 20);
  return new Reply(200, some, { link, "x-page": page, "x-per-page": size, "x-next-page": next ?? "" });
}

function matching(threads, { state = "all", labels, source_branch }) {
  if (!["all", "opened", "closed", "merged", "locked"].includes(state))
    throw new Reply(400, { error: "state does not have a valid value" });
  const labelled = (thread) =>
    /^none$/i.test(labels)
      ? thread.labels.length === 0
      : labels.split(",").every((name) => thread.labels.includes(name));
  return threads
    .filter((thread) => (state === "all" || thread.state === state) && (!labels || labelled(thread)))
    .filter((thread) => !source_branch || thread.source_branch === source_branch)
    .reverse();
}

export function gitLabApi(project, slug) {
  const { repository, issues, requests, rules, pipelines } = project;
  const threadOf = ({ params }) => found((params.kind === "issues" ? issues : requests)[params.iid - 1]);
  const commitOf = (sha) => found(repository.hasCommit(sha) && sha, "Commit Not Found");

  function showIssue({ url }, { id, iid, title, description, state, author, labels, created_at }, kind = "issues") {
    const web_url = `${url.origin}/${slug}/-/${kind}/${iid}`;
    return { id, iid, project_id: PROJECT_ID, title, description, state, author, labels, created_at, web_url };
  }

  const showRequest = (call, request) => ({
    ...showIssue(call, request, "merge_requests"),
    sha: request.sha,
    draft: isDraft(request),
    source_branch: request.source_branch,
    target_branch: request.target_branch,
    source_project_id: request.source_project_id,
    target_project_id: PROJECT_ID,
    merge_commit_sha: request.merge_commit_sha ?? null,
    squash_commit_sha: request.squash_commit_sha ?? null,
    merge_error: request.merge_error ?? null,
    merge_after: request.merge_after ?? null,
    squash: request.squash,
    squash_on_merge: squashesOnMerge(project, request),
    allow_collaboration: request.allow_collaboration,
    reviewers: request.reviewers.map(({ user }) => user),
    blocking_discussions_resolved: !request.unresolved,
    detailed_merge_status: mergeStatus(project, request),
  });

  function createRequest(call) {
    const { source_branch, target_branch } = call.body;
    const sha = repository.branches()[source_branch];
    if (!sha) return failure(400, { source_branch: ["does not exist"] });
    const rival = matching(requests, { state: "opened", source_branch }).find(
      (other) => other.target_branch === target_branch && other.source_project_id === PROJECT_ID,
    );
    if (rival) return failure(409, [`Another open merge request already exists for this source branch: !${rival.iid}`]);
    return new Reply(201, showRequest(call, project.openRequest(call.user, call.body, sha)));
  }

  function editRequest(call) {
    const request = threadOf(call);
    const { title, description, target_branch, state_event, add_labels, remove_labels } = call.body;
    if (Object.keys(call.body).length === 0)
      return new Reply(400, { error: "at least one parameter must be provided" });
    request.title = title ?? request.title;
    request.squash = call.body.squash ?? request.squash;
    request.target_branch = target_branch ?? request.target_branch;
    if (description !== undefined) request.description = project.stored(description);
    if (state_event && request.state !== "merged") request.state = state_event === "close" ? "closed" : "opened";
    project.relabel(request, call.user, "add", add_labels);
    project.relabel(request, call.user, "remove", remove_labels);
    return showRequest(call, request);
  }

  /** The one query that the adapter makes. GraphQL answers 200 to what it cannot find. */
  function graphql({ query, user }) {
    const { path, iid } = JSON.parse(query.variables);
    if (typeof iid !== "string")
      return { errors: [{ message: "Variable $iid of type String! was provided invalid value" }] };
    if (path !== slug || !user) return { data: { project: null } };
    const request = requests[Number(iid) - 1];
    const mergeRequest = request && {
      diffHeadSha: request.sha,
      mergeabilityChecks: mergeChecks(project, request).map(([name, status]) => ({
        identifier: name.toUpperCase(),
        status,
      })),
    };
    return { data: { project: { mergeRequest: mergeRequest ?? null } } };
  }

  return router(
    {
      "GET /api/graphql": graphql,
      "GET /api/v4/user": ({ user }) => user,
      [`GET ${P}`]: ({ params }) =>
        Number(params.project) === FORK_ID
          ? { id: FORK_ID, path_with_namespace: "author/shop" }
          : { id: PROJECT_ID, path_with_namespace: slug, ...project.settings },
      [`GET ${P}/members/all/:id`]: ({ params }) => ({ access_level: found(USERS[params.id - 1]).role }),
      [`GET ${P}/protected_branches`]: (call) =>
        call.user.role < 40 ? failure(403, "403 Forbidden") : page(call, rules.branches),
      [`GET ${P}/push_rule`]: ({ user }) => (user.role < 40 ? failure(403, "403 Forbidden") : found(rules.push)),

      [`GET ${P}/issues`]: (call) =>
        page(
          call,
          matching(issues, call.query).map((issue) => showIssue(call, issue)),
        ),
      [`POST ${P}/issues`]: (call) => new Reply(201, showIssue(call, project.open(issues, call.user, call.body))),
      [`GET ${P}/issues/:iid`]: (call) => showIssue(call, found(issues[call.params.iid - 1])),
      [`PUT ${P}/issues/:iid`]: (call) => {
        const issue = found(issues[call.params.iid - 1]);
        if (call.body.state_event === "close") issue.state = "closed";
        return showIssue(call, issue);
      },

      [`GET ${NOTES}`]: (call) =>
        page(call, call.query.sort === "asc" ? threadOf(call).notes : threadOf(call).notes.toReversed()),
      [`POST ${NOTES}`]: (call) =>
        new Reply(201, project.note(threadOf(call), call.user, project.stored(call.body.body))),
      [`PUT ${NOTES}/:id`]: (call) => {
        const note = found(threadOf(call).notes.find(({ id }) => id === Number(call.params.id)));
        if (note.author !== call.user && call.user.role < 40) return failure(403, "403 Forbidden");
        return Object.assign(note, { body: project.stored(call.body.body) });
      },

      [`GET ${P}/merge_requests`]: (call) =>
        page(
          call,
          matching(requests, call.query).map((r) => showRequest(call, r)),
        ),
      [`POST ${P}/merge_requests`]: createRequest,
      [`GET ${MR}`]: (call) => {
        const reply = {
          ...showRequest(call, threadOf(call)),
          head_pipeline: project.headPipeline(threadOf(call)) ?? null,
        };
        // Reading one request starts the check of whether it can be merged.
        threadOf(call).checked = true;
        return reply;
      },
      [`PUT ${MR}`]: editRequest,
      [`PUT ${MR}/merge`]: (call) => {
        merge(project, threadOf(call), call.user, call.body);
        return showRequest(call, threadOf(call));
      },
      [`GET ${MR}/versions`]: (call) => page(call, threadOf(call).versions),
      [`GET ${MR}/resource_label_events`]: (call) => page(call, threadOf(call).events),
      [`GET ${MR}/reviewers`]: (call) => page(call, threadOf(call).reviewers),
      [`GET ${MR}/pipelines`]: (call) => page(call, project.pipelinesOf(threadOf(call))),
      [`GET ${MR}/status_checks`]: (call) => page(call, threadOf(call).statusChecks ?? []),
      [`GET ${MR}/approvals`]: (call) => ({
        approved_by: threadOf(call).approvers.map((user) => ({ user })),
        ...(rules.approvals !== undefined && {
          approvals_required: rules.approvals,
          approvals_left: approvalsLeft(project, threadOf(call)),
        }),
      }),

      [`POST ${P}/statuses/:sha`]: ({ params, body, user }) => project.postStatus(commitOf(params.sha), body, user),
      [`GET ${P}/repository/commits/:sha/merge_requests`]: (call) =>
        page(
          call,
          requests.filter(({ sha }) => sha === commitOf(call.params.sha)).map((r) => showRequest(call, r)),
        ),
      [`GET ${P}/repository/commits/:sha/statuses`]: (call) => {
        const sha = commitOf(call.params.sha);
        const owner = Number(call.params.project) || PROJECT_ID;
        return page(call, pipelines.filter((p) => p.sha === sha && p.project_id === owner).flatMap(project.jobsOf));
      },
      [`GET ${P}/repository/commits/:sha`]: ({ params }) => ({
        id: commitOf(params.sha),
        parent_ids: repository.git("rev-parse", `${params.sha}^@`).split("\n"),
      }),
      [`GET ${P}/repository/merge_base`]: ({ url }) => ({
        id: repository.git("merge-base", ...url.searchParams.getAll("refs[]").map(commitOf)),
      }),
      [`GET ${P}/repository/files/:path`]: ({ params, query }) => ({
        file_path: found(repository.git("ls-tree", "--name-only", query.ref, params.path), "File Not Found"),
      }),
      [`GET ${P}/repository/branches/:name`]: ({ params: { name }, user }) => ({
        name,
        commit: { id: found(repository.branches()[name], "Branch Not Found") },
        protected: project.protections(name).length > 0,
        can_push: project.may(user, "push", name),
      }),
    },
    new Reply(404, { error: "404 Not Found" }),
  );
}
