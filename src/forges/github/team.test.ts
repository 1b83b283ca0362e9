import { addPull } from "../../../test/github/pulls.ts";
import { addWorkflowRun } from "../../../test/github/scans.ts";
import { startGitHub } from "../../../test/github/server.ts";
import { cloneWith } from "../../../test/github/set-up.ts";
import { teamJourney } from "../../../test/team-journey.ts";

/** The gate is no administrator, so it learns only from a refused merge call that a branch must be up to date. */
const CLASSIC = {
  required_pull_request_reviews: { required_approving_review_count: 1 },
  required_status_checks: { contexts: ["ci"], strict: true },
  required_signatures: { enabled: true },
  required_linear_history: { enabled: true },
};

teamJourney("a loopback GitHub", "merge", async (world, files) => {
  const github = await startGitHub(world, files);
  const { repository, url, api } = github;
  const permissions = ["contents", "pull_requests", "issues", "statuses", "actions"];
  return {
    kind: "github",
    url,
    path: await cloneWith(world, github, github.newToken("gate", { permissions })),
    protectMain(publicKey) {
      github.addSigningKey(publicKey);
      github.settings.allow_merge_commit = false;
      github.protections.main = CLASSIC;
    },
    createIssue: (title) => github.addIssue("author", { title }).number,
    pushBranch(branch, changes) {
      const commit = repository.push(changes, branch);
      // The merge call takes only signed commits, such as those made in GitHub's editor.
      github.signedByGitHub.add(commit);
      github.notice();
    },
    openRequest: ({ branch, ...words }) =>
      addPull(github, "author", { ...words, head: branch, base: "main" }, repository.tip(branch)).number,
    approve: (number) => api("POST", `/pulls/${number}/reviews`, { event: "APPROVE" }, "reviewer"),
    labelRequest: (number, label) => api("POST", `/issues/${number}/labels`, { labels: [label] }),
    passCheck: (commit) => addWorkflowRun(github, commit, { jobs: { ci: "success" } }),
    readRequest(number) {
      const { pull, labels } = github.pull(number);
      return { head: pull.head, isMerged: pull.mergedAt !== null, labels };
    },
    isIssueClosed: (number) => github.issue(number).state === "closed",
  };
});
