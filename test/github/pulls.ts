import { Reply } from "../stand-in/server.ts";
import { inState, threadReply } from "./issues.ts";
import { failure, invalid, mustWrite, page, SLUG, userReply } from "./state.ts";
import { mergeableState, rulesFor, whyBlocked } from "./verdict.ts";

const REVIEW_STATES = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED", COMMENT: "COMMENTED" };
const OWN = { id: 1, full_name: SLUG };

/** A request from `fork` has no branch here, only its head. */
export function addPull(state, user, { title, body, head: branch, base: target, draft = false }, head, fork?) {
  const issue = state.addIssue(
    user,
    { title, body },
    { branch, target, draft, fork, reviews: [], threads: [], mergedAt: null },
  );
  state.setHead(issue, head);
  return issue;
}

export function pullRoutes(state) {
  const { repository } = state;
  const trials = new Map();
  function trialMerge({ pull }) {
    const base = repository.tip(pull.target);
    if (!trials.has(base + pull.head)) trials.set(base + pull.head, repository.merge(base, pull.head, "Trial merge"));
    return trials.get(base + pull.head);
  }
  const listed = (issue) => ({
    ...threadReply(state, issue),
    node_id: `PR_${issue.number}`,
    draft: issue.pull.draft,
    merged_at: issue.pull.mergedAt,
    merge_commit_sha: issue.pull.mergeCommit ?? null,
    stack: issue.pull.stack,
    maintainer_can_modify: issue.pull.maintainerCanModify ?? false,
    head: {
      sha: issue.pull.head,
      ref: issue.pull.branch,
      repo: issue.pull.fork ? { id: 2, full_name: issue.pull.fork } : OWN,
    },
    base: { ref: issue.pull.target, repo: OWN },
  });
  function whole(issue) {
    if (issue.state !== "open") return { ...listed(issue), mergeable: null, mergeable_state: "unknown" };
    const trial = trialMerge(issue);
    const mergeable_state = trial ? mergeableState(state, issue) : "dirty";
    return { ...listed(issue), mergeable: Boolean(trial), mergeable_state, merge_commit_sha: trial ?? null };
  }

  function whyNotMerge(issue, user, method) {
    const { pull } = issue;
    if (issue.state !== "open" || !trialMerge(issue)) return "Pull Request is not mergeable";
    if (pull.draft) return "Pull Request is still a draft";
    if (pull.stack) return "A stacked pull request must be merged with the asynchronous merge API.";
    if (!state.settings[method === "squash" ? "allow_squash_merge" : "allow_merge_commit"])
      return "This merge method is not allowed on this repository.";
    return whyBlocked(state, issue, rulesFor(state, pull.target, user), method);
  }

  return {
    "GET /pulls": (call) => {
      const [owner, branch] = call.query.head?.split(":") ?? [];
      const matches = ({ pull }) =>
        pull && (!branch || (pull.branch === branch && (pull.fork ?? SLUG).startsWith(`${owner}/`)));
      return page(call, inState(state, call.query.state).filter(matches).map(listed));
    },
    "POST /pulls": (call) => {
      mustWrite(call);
      const { head, base } = call.body;
      const tips = repository.branches();
      const field = ["base", "head"].find((name) => !tips[call.body[name]]);
      if (field)
        return failure(422, "Validation Failed", { errors: [{ resource: "PullRequest", field, code: "invalid" }] });
      if (inState(state).some(({ pull }) => pull?.branch === head && pull.target === base && !pull.fork)) {
        return invalid("PullRequest", `A pull request already exists for acme:${head}.`);
      }
      if (repository.contains(tips[base], tips[head]))
        return invalid("PullRequest", `No commits between ${base} and ${head}`);
      return new Reply(201, { ...listed(addPull(state, call.user, call.body, tips[head])), mergeable: null });
    },
    "GET /pulls/:number": ({ params }) => whole(state.pull(params.number)),
    "PATCH /pulls/:number": (call) => {
      mustWrite(call);
      const issue = state.pull(call.params.number);
      for (const field of ["title", "body", "state"]) issue[field] = call.body[field] ?? issue[field];
      issue.pull.target = call.body.base ?? issue.pull.target;
      return whole(issue);
    },
    "GET /pulls/:number/reviews": (call) => page(call, state.pull(call.params.number).pull.reviews),
    "POST /pulls/:number/reviews": ({ params, body, user }) => {
      const issue = state.pull(params.number);
      if (user === issue.user && body.event !== "COMMENT")
        return failure(422, "Unprocessable Entity", { errors: ["Can not review your own pull request"] });
      const review = {
        id: state.nextId(),
        user: userReply(user),
        state: REVIEW_STATES[body.event],
        commit_id: issue.pull.head,
      };
      issue.pull.reviews.push(review);
      return review;
    },
    "PUT /pulls/:number/merge": (call) => {
      mustWrite(call);
      const issue = state.pull(call.params.number);
      const { head, target } = issue.pull;
      const { sha = head, merge_method, commit_title, commit_message } = call.body;
      if (sha !== head) return failure(409, "Head branch was modified. Review and try the merge again.");
      const words = whyNotMerge(issue, call.user, merge_method);
      if (words) return failure(405, words);
      const commit = repository.merge(
        repository.tip(target),
        head,
        `${commit_title}\n\n${commit_message}`,
        merge_method === "squash",
      );
      repository.git("update-ref", `refs/heads/${target}`, commit);
      state.signedByGitHub.add(commit);
      state.markMerged(issue, commit);
      state.notice(call.user);
      return { sha: commit, merged: true, message: "Pull Request successfully merged" };
    },
    "GET /compare/:range": (call) => {
      const [base, head] = call.params.range.split("...");
      if (![base, head].every(repository.hasCommit)) return failure(404, "Not Found");
      const [isAhead, isBehind] = [repository.contains(head, base), repository.contains(base, head)];
      const status = isAhead ? (isBehind ? "identical" : "ahead") : isBehind ? "behind" : "diverged";
      const commit = (sha) => ({ sha, commit: { verification: { verified: state.isVerified(sha) } } });
      return page(call, state.commitsOf({ target: base, head }), (shas) => ({ status, commits: shas.map(commit) }));
    },
  };
}
