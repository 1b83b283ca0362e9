import { giteaRepository, giteaServer } from "../../../test/gitea.ts";
import { requestsOf } from "../../../test/requests.ts";
import { teamJourney } from "../../../test/team-journey.ts";

// The gate is no administrator, so it learns from a refused merge that a request must be up to date.
teamJourney("a real Gitea", "merge", async (world, files) => {
  const repository = await giteaRepository(world, files);
  const { api, url, path, push, label } = repository;
  const requests = requestsOf(repository);
  return {
    kind: "gitea",
    url,
    path,
    signingKey: (await giteaServer()).signingKey,
    async protectMain() {
      const styles = ["merge_commits", "rebase", "rebase_explicit", "fast_forward_only_merge"];
      const off = Object.fromEntries(styles.map((style) => [`allow_${style}`, false]));
      await api("PATCH", "", { has_pull_requests: true, ...off, allow_manual_merge: false });
      await requests.protect({
        required_approvals: 1,
        dismiss_stale_approvals: true,
        block_on_outdated_branch: true,
        require_signed_commits: true,
        enable_status_check: true,
        status_check_contexts: ["ci", "slipway"],
      });
    },
    createIssue: async (title) => (await api("POST", "issues", { title }, "author")).number,
    pushBranch: (branch, changes) => push(changes, branch),
    openRequest: async ({ branch, ...words }) =>
      (await api("POST", "pulls", { head: branch, base: "main", ...words }, "author")).number,
    approve: requests.review,
    labelRequest: label,
    passCheck: (commit) => api("POST", `statuses/${commit}`, { context: "ci", state: "success" }),
    async readRequest(number) {
      const { head, merged, labels } = await requests.read(number);
      return { head: head.sha, isMerged: merged, labels: labels.map(({ name }) => name) };
    },
    isIssueClosed: async (number) => (await api("GET", `issues/${number}`)).state === "closed",
  };
});
