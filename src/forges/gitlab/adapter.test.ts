import { forgeContract } from "../../../test/forge-contract.ts";
import { tokenOf, USERS } from "../../../test/gitlab/names.ts";
import { startGitLab } from "../../../test/gitlab/server.ts";
import { createWorld } from "../../../test/world.ts";

const [GATE, AUTHOR, REVIEWER] = USERS;

forgeContract("a stand-in for GitLab", async () => {
  const { url, slug, project, push, protect } = await startGitLab(createWorld());
  const { repository, requests } = project;
  let pushes = 0;
  return {
    kind: "gitlab",
    url,
    slug,
    token: tokenOf(GATE.username),
    account: GATE.username,
    createIssue({ title, body, labels, closed }) {
      const fields = { title, description: body, labels: labels?.join(",") };
      return project.open(project.issues, AUTHOR, fields, closed ? { state: "closed" } : {}).iid;
    },
    pushBranch: (branch) => push({ [`${++pushes}.txt`]: branch }, branch),
    tip: (ref) => repository.git("rev-parse", ref),
    landByPush(branch) {
      const commit = repository.merge(repository.tip(), repository.tip(branch), `Land ${branch}`);
      repository.git("update-ref", "refs/heads/main", commit);
      project.refresh();
      return commit;
    },
    labelRequest: (number, label) => project.relabel(requests[number - 1], REVIEWER, "add", label),
    protectMain() {
      protect("main", 0, 40);
      project.rules.approvals = 1;
      project.settings.only_allow_merge_if_pipeline_succeeds = true;
      project.settings.ci_config_path = "shop.yml@acme/pipelines";
    },
    approve: (number) => requests[number - 1].approvers.push(REVIEWER),
    reportCheck(sha, name, state) {
      const pipeline = project.addPipeline({ sha, ref: requests.find((request) => request.sha === sha).source_branch });
      project.addJob(pipeline, { name, status: state === "failure" ? "failed" : state });
    },
    statusOf(commit) {
      const job = project.statuses.findLast(({ sha, name }) => sha === commit && name === "slipway");
      return job && { state: job.status === "failed" ? "failure" : job.status, description: job.description };
    },
  };
});
