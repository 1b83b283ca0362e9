import { execFileSync } from "node:child_process";
import { bareRepository } from "../stand-in/repository.ts";
import { PROJECT_ID } from "./names.ts";
import { createPipelines } from "./pipelines.ts";

const CLOSING =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +(?:issues? +)?#(\d+)/gi;
const QUICK_ACTION = /^\/(close|merge|approve|label|draft)(?: .*)?(?:\n|$)/gim;

/** The state of one GitLab project, and the rules by which it changes. */
export function createProject(world, files) {
  const repository = bareRepository(world, files, "refs/merge-requests");
  const settings = {
    default_branch: "main",
    merge_method: "merge",
    squash_option: "default_off",
    autoclose_referenced_issues: true,
    builds_access_level: "enabled",
    ci_config_path: "",
    allow_merge_on_skipped_pipeline: false,
    only_allow_merge_if_pipeline_succeeds: false,
    only_allow_merge_if_all_discussions_are_resolved: false,
  };
  /** `approvals` is undefined on the Community Edition, which also has no `push` rules. */
  const rules = { approvals: undefined, resetsApprovals: true, push: undefined, branches: [] };
  const [issues, requests, quickActions] = [[], [], []];
  let lastId = 1000;
  let lastTime = 0;
  /** An `id` is never an `iid`, and no two things happen in the same millisecond. */
  function stamp() {
    lastTime = Math.max(lastTime + 1, Date.now());
    return { id: ++lastId, created_at: new Date(lastTime).toISOString() };
  }

  /** Text as GitLab keeps it: the quick actions are noted in `quickActions` and taken out. */
  function stored(text) {
    const kept = text?.replaceAll("\r", "").replace(QUICK_ACTION, (line) => {
      quickActions.push(line.trim());
      return "";
    });
    return kept?.trimEnd() ?? null;
  }

  function note(thread, author, body, system = false) {
    thread.notes.push({ ...stamp(), author, body, system });
    return thread.notes.at(-1);
  }

  function open(list, author, { title, description, labels }, more = {}) {
    const thread = { ...stamp(), iid: list.length + 1, state: "opened", author, labels: [], notes: [], events: [] };
    list.push(Object.assign(thread, { title: title.trim(), description: stored(description) }, more));
    relabel(thread, author, "add", labels);
    return thread;
  }

  function relabel(thread, user, action, names) {
    for (const name of names?.split(",") ?? []) {
      if (thread.labels.includes(name) === (action === "add")) continue;
      thread.labels = action === "add" ? [...thread.labels, name] : thread.labels.filter((other) => other !== name);
      thread.events.push({ ...stamp(), user, action, label: { name } });
    }
  }

  function patchId({ target_branch }, sha) {
    const input = `${repository.git("diff", `refs/heads/${target_branch}...${sha}`)}\n`;
    return execFileSync("git", ["patch-id", "--stable"], { env: repository.env, input, encoding: "utf8" });
  }

  /** Approvals outlast a push that leaves the whole diff as it was. */
  function moveHead(request, sha) {
    const mayReset = rules.approvals !== undefined && rules.resetsApprovals && request.approvers.length > 0;
    if (mayReset && patchId(request, sha) !== patchId(request, request.sha)) request.approvers = [];
    repository.git("update-ref", `refs/merge-requests/${request.iid}/head`, sha);
    request.versions.unshift({ ...stamp(), head_commit_sha: sha });
    note(request, request.author, "added 1 commit", true);
    Object.assign(request, { sha, checked: false });
  }

  function openRequest(author, fields, sha, source_project_id = PROJECT_ID) {
    const { source_branch, target_branch } = fields;
    const more = { source_branch, target_branch, source_project_id, versions: [], approvers: [], reviewers: [] };
    const request = open(requests, author, fields, more);
    request.squash = ["always", "default_on"].includes(settings.squash_option);
    moveHead(request, sha);
    return request;
  }

  function closeIssues(branch, text) {
    if (branch !== settings.default_branch || !settings.autoclose_referenced_issues) return;
    for (const [, iid] of text.matchAll(CLOSING)) if (issues[iid - 1]) issues[iid - 1].state = "closed";
  }

  function markMerged(request, commits) {
    Object.assign(request, { state: "merged" }, commits);
    closeIssues(request.target_branch, `${request.title}\n${request.description}`);
  }

  let seen = repository.branches();
  /** What GitLab does after a push. A request is merged only if the push brought the head that GitLab knew of before. */
  function refresh() {
    const tips = repository.branches();
    const moved = (branch) => seen[branch] && tips[branch] && tips[branch] !== seen[branch];
    const pushed = (branch, format) => repository.git("log", `--format=${format}`, `${seen[branch]}..${tips[branch]}`);
    for (const request of requests.filter(({ state }) => state === "opened")) {
      const { source_branch, target_branch, sha } = request;
      const source = request.source_project_id === PROJECT_ID ? tips[source_branch] : sha;
      if (!source) request.state = "closed";
      else if (moved(target_branch) && pushed(target_branch, "%H").includes(sha))
        markMerged(request, { merge_commit_sha: tips[target_branch] });
      else if (source !== sha) moveHead(request, source);
      else if (moved(target_branch)) request.checked = false;
    }
    if (moved(settings.default_branch)) closeIssues(settings.default_branch, pushed(settings.default_branch, "%B"));
    seen = tips;
  }

  const protections = (branch) =>
    rules.branches.filter(({ name }) => new RegExp(`^${name.replaceAll("*", ".*")}$`).test(branch));
  const allows = (user, grant) =>
    grant.user_id ? grant.user_id === user.id : grant.access_level > 0 && user.role >= grant.access_level;
  function may(user, action, branch) {
    const found = protections(branch);
    return found.length === 0 || found.some((rule) => rule[`${action}_access_levels`].some((g) => allows(user, g)));
  }

  const state = { repository, settings, rules, issues, requests, quickActions };
  const changes = { stored, note, open, relabel, moveHead, openRequest, markMerged, refresh };
  return { ...state, ...changes, ...createPipelines(repository, stamp), protections, may };
}
