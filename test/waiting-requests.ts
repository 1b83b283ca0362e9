// Requests that wait for CI, on each stand-in.
import { addPull } from "./github/pulls.ts";
import { startGitHub } from "./github/server.ts";
import { startGitLab } from "./gitlab/server.ts";
import { policy } from "./world.ts";

export const POLLS_AN_HOUR = 240;
export const TOKEN = "token-of-gate";
const FILES = { "slipway.toml": policy() };

/** Each requires the check "ci". `open` labels a new request, and gives the function that passes its check. */
export const FORGES = {
  async github(world) {
    const forge = await startGitHub(world, FILES);
    const parameters = { required_status_checks: [{ context: "ci" }] };
    const rules = [{ type: "required_status_checks", parameters }];
    forge.rulesets.push({ id: 1, branch: "main", rules, bypass: { gate: "always" } });
    function open(branch, sha = forge.repository.push({ [branch]: "" }, branch)) {
      forge.repository.git("update-ref", `refs/heads/${branch}`, sha);
      forge.notice();
      forge.addLabel(addPull(forge, "author", { title: branch, head: branch, base: "main" }, sha), "land");
      return () => forge.statuses.unshift({ sha, context: "ci", state: "success", creator: { login: "ci" } });
    }
    return { ...forge, open, limit: "core" };
  },
  async gitlab(world) {
    const forge = await startGitLab(world, FILES);
    const { project } = forge;
    project.settings.only_allow_merge_if_pipeline_succeeds = true;
    function open(branch, sha = forge.push({ [branch]: "" }, branch)) {
      project.repository.git("update-ref", `refs/heads/${branch}`, sha);
      const author = { id: 2, username: "author" };
      const request = project.openRequest(author, { title: branch, source_branch: branch, target_branch: "main" }, sha);
      project.relabel(request, author, "add", "land");
      const job = project.addJob(project.addPipeline({ sha, ref: branch }), { name: "ci", status: "running" });
      return () => Object.assign(job, { status: "success" });
    }
    return { ...forge, repository: project.repository, open, limit: "api" };
  },
};
