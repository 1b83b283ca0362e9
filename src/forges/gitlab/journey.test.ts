import { USERS } from "../../../test/gitlab/names.ts";
import { cloneAsGate, startGitLab } from "../../../test/gitlab/server.ts";
import { teamJourney } from "../../../test/team-journey.ts";

const [, AUTHOR, REVIEWER] = USERS;

teamJourney("a stand-in for GitLab", "merge", async (world, files) => {
  const gitlab = await startGitLab(world, { ...files, ".gitlab-ci.yml": "" });
  const { url, project, push, protect } = gitlab;
  const { issues, requests, repository } = project;
  return {
    kind: "gitlab",
    url,
    path: await cloneAsGate(world, gitlab),
    protectMain() {
      protect("main", 0, 40);
      Object.assign(project.rules, { approvals: 1, push: { reject_unsigned_commits: true } });
      const settings = { merge_method: "ff", squash_option: "always", only_allow_merge_if_pipeline_succeeds: true };
      Object.assign(project.settings, settings);
    },
    createIssue: (title) => project.open(issues, AUTHOR, { title }).iid,
    pushBranch: (branch, changes) => push(changes, branch),
    openRequest({ branch, title, body }) {
      const fields = { source_branch: branch, target_branch: "main", title, description: body };
      return project.openRequest(AUTHOR, fields, repository.tip(branch)).iid;
    },
    approve: (number) => requests[number - 1].approvers.push(REVIEWER),
    labelRequest: (number, label) => project.relabel(requests[number - 1], REVIEWER, "add", label),
    passCheck(sha) {
      const ref = requests.find((request) => request.sha === sha)?.source_branch ?? "main";
      project.addJob(project.addPipeline({ sha, ref }), { name: "ci", status: "success" });
    },
    readRequest(number) {
      const { sha, state, labels } = requests[number - 1];
      return { head: sha, isMerged: state === "merged", labels };
    },
    isIssueClosed: (number) => issues[number - 1].state === "closed",
  };
});
