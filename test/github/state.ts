import { spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { bareRepository } from "../stand-in/repository.ts";
import { paged, Reply } from "../stand-in/server.ts";

export const SLUG = "acme/shop";
/** Each account's permission. Its token is `token-of-NAME`. */
export const ACCOUNTS = { owner: "admin", gate: "write", author: "write", reviewer: "write", visitor: "read" };

export const failure = (status, message, more = {}) => new Reply(status, { message, status: String(status), ...more });
export const invalid = (resource, message) =>
  failure(422, "Validation Failed", { errors: [{ resource, code: "custom", message }] });
export const NOT_FOUND = failure(404, "Not Found");

export const userReply = (login) => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" });

export function page(call, items, wrap: (items) => unknown = (list) => list) {
  const part = paged(call, items, 30);
  return new Reply(200, wrap(part.items), items.length > part.size ? { link: part.link } : {});
}

export function mustWrite(call) {
  if (ACCOUNTS[call.user] === "read") throw failure(403, "Resource not accessible by personal access token");
}

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:acme\/shop)?#(\d+)/gi;

/** Issues and requests share one list, and so one series of numbers. */
export function gitHubState(world, files) {
  const repository = bareRepository(world, files, "refs/pull");
  let seconds = 1_800_000_000;
  let ids = 1000;
  let tips: Record<string, string> = {};
  const signers = join(repository.path, "signers");
  appendFileSync(signers, "");
  repository.git("config", "gpg.ssh.allowedSignersFile", signers);

  function closeNamed(text) {
    for (const [, number] of text?.matchAll(CLOSING) ?? []) {
      const issue = state.issues[number - 1];
      if (issue && !issue.pull) issue.state = "closed";
    }
  }

  /** An approval goes stale when the merge base or the diff changes. */
  function dismissStale({ pull }, head) {
    const classic = state.protections[pull.target]?.required_pull_request_reviews;
    const rules = state.rulesetsOf(pull.target).flatMap((ruleset) => ruleset.rules);
    if (!classic?.dismiss_stale_reviews && !rules.some((rule) => rule.parameters?.dismiss_stale_reviews_on_push))
      return;
    const sides = (commit) =>
      repository.git("merge-base", `refs/heads/${pull.target}`, commit) +
      repository.git("rev-parse", `${commit}^{tree}`);
    for (const review of pull.reviews) {
      if (review.state === "APPROVED" && sides(review.commit_id) !== sides(head)) review.state = "DISMISSED";
    }
  }

  const state = {
    repository,
    url: "",
    issues: [],
    comments: [],
    statuses: [],
    runs: [],
    workflowRuns: [],
    analyses: [],
    alerts: [],
    deployments: [],
    activity: [],
    /** The commits that GitHub made. */
    signedByGitHub: new Set(),
    /** Classic protection by branch, in the shape in which it is read, and with `deployments`. */
    protections: Object.create(null),
    rulesets: [],
    settings: {
      id: 1,
      private: true,
      default_branch: "main",
      archived: false,
      allow_merge_commit: true,
      allow_squash_merge: true,
    },
    /** GitHub's times are whole seconds. Here each event gets its own. */
    now: () => new Date(++seconds * 1000).toISOString().replace(".000", ""),
    nextId: () => ++ids,
    issue: (number) => state.issues[Number(number) - 1] ?? raise(NOT_FOUND),
    pull: (number) => (state.issue(number).pull ? state.issue(number) : raise(NOT_FOUND)),
    rulesetsOf: (branch) => state.rulesets.filter((ruleset) => ruleset.branch === branch),
    addSigningKey: (publicKey) => appendFileSync(signers, `* ${publicKey.trim()}\n`),
    isVerified: (sha) =>
      state.signedByGitHub.has(sha) ||
      spawnSync("git", ["verify-commit", sha], { cwd: repository.path, env: repository.env }).status === 0,
    commitsOf: ({ target, head }) =>
      repository.git("rev-list", "--reverse", `${target}..${head}`).split("\n").filter(Boolean),

    /** What GitHub does after a push: requests follow their branch, and read as merged once the target holds them. */
    notice(pusher = "author") {
      const before = tips;
      tips = repository.branches();
      const moved = Object.keys({ ...before, ...tips }).filter((branch) => before[branch] !== tips[branch]);
      for (const branch of moved) {
        state.activity.unshift({
          ref: `refs/heads/${branch}`,
          after: tips[branch] ?? "0".repeat(40),
          timestamp: state.now(),
          actor: userReply(pusher),
        });
      }
      if (before.main && moved.includes("main"))
        closeNamed(repository.git("log", "--format=%B", `${before.main}..main`));
      for (const issue of state.issues.filter((item) => item.pull && item.state === "open")) {
        const { pull } = issue;
        if (!pull.fork && moved.includes(pull.branch) && tips[pull.branch])
          state.setHead(issue, tips[pull.branch], pusher);
        if (moved.includes(pull.target) && repository.contains(tips[pull.target], pull.head)) {
          state.markMerged(issue, tips[pull.target]);
        } else if (!pull.fork && !tips[pull.branch]) issue.state = "closed";
      }
    },
    setHead(issue, head, pusher = issue.user) {
      if (head === issue.pull.head) return;
      dismissStale(issue, head);
      Object.assign(issue.pull, { head, pusher });
      repository.git("update-ref", `refs/pull/${issue.number}/head`, head);
    },
    markMerged(issue, commit) {
      issue.state = "closed";
      Object.assign(issue.pull, { mergedAt: state.now(), mergeCommit: commit });
      issue.events.push({ event: "merged", commit_id: commit, created_at: issue.pull.mergedAt });
      // A description's keywords count only on the default branch.
      if (issue.pull.target === "main") closeNamed(issue.body);
    },
    addIssue(user, { title, body, labels = [] }, pull?) {
      const number = state.issues.length + 1;
      const issue = { number, title, body: body || null, user, state: "open", labels: [], events: [], pull };
      state.issues.push(issue);
      for (const name of labels) state.addLabel(issue, name);
      return issue;
    },
    addLabel(issue, name) {
      if (issue.labels.includes(name)) return;
      issue.labels.push(name);
      issue.events.push({ event: "labeled", label: { name, color: "ededed" }, created_at: state.now() });
    },
  };
  return state;
}

function raise(reply): never {
  throw reply;
}
