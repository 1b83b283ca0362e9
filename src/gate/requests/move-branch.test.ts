import { join } from "node:path";
import { expect, test } from "vitest";
import { reaches } from "../../../test/gates.ts";
import { giteaRig, giteaServer } from "../../../test/gitea.ts";
import { requestsOf } from "../../../test/requests.ts";
import { createWorld, policy } from "../../../test/world.ts";

test("on a default Gitea with required checks, a branch and a fork are updated, and one without a branch holds nobody", async () => {
  const world = createWorld();
  const rig = await giteaRig(world, { "slipway.toml": policy("true", '[landing]\nstyle = "squash"') });
  const requests = requestsOf(rig);
  const { recipeToken } = await giteaServer();
  world.env.GITEA_TOKEN = recipeToken;
  const helper = `!f() { echo username=gate; echo password=${recipeToken}; }; f`;
  world.git(world.root, "config", "--global", `credential.${rig.url}.helper`, helper);
  rig.forgeSettings('poll = "500ms"');
  await rig.api("PATCH", "", { has_pull_requests: true, allow_manual_merge: false });
  await rig.api("PUT", "collaborators/gate", { permission: "admin" });

  const fork = await rig.api("POST", "forks", {}, "author");
  await rig.api("POST", `/repos/${fork.full_name}/contents/idea`, { content: btoa("1"), new_branch: "idea" }, "author");
  await rig.api("PUT", `/repos/${fork.full_name}/collaborators/gate`, { permission: "read" }, "author");
  await rig.api("POST", "pulls", { head: "author:idea", base: "main", title: "Idea" }, "author");
  await rig.api("PATCH", "pulls/1", { allow_maintainer_edit: true }, "author");
  await requests.open("own");
  await rig.api("PATCH", "pulls/2", { body: "Closes #4" });
  const path = join(world.root, "pushed");
  world.git(rig.path, "worktree", "add", "-q", "--detach", path);
  world.commit(path, { "pushed.txt": "" });
  world.git(path, "push", "-q", "origin", "HEAD:refs/for/main/pushed");
  await rig.api("POST", "issues", { title: "Wish" });
  const checks = { enable_status_check: true, status_check_contexts: ["*"], block_on_outdated_branch: true };
  await requests.protect({ enable_push: true, ...checks });
  const headOf = (number) => rig.tip(`refs/pull/${number}/head`);
  const pass = (number) => rig.api("POST", `statuses/${headOf(number)}`, { context: "ci", state: "success" });
  const waits = (id) => reaches(world, rig, id, { step: "waiting for the forge's checks: ci", failure: null });
  for (const number of [1, 2, 3]) await pass(number);
  rig.push({ "one.txt": "" });

  expect(await world.json(rig.path, "land", "--request", 3)).toMatchObject({
    data: { failure: { code: "request_behind" } },
  });

  await world.ok(rig.path, "land", "--request", 1, "--no-wait");
  await waits(2);
  const first = headOf(1);
  world.git(rig.path, "gc", "-q", "--prune=now");
  rig.push({ "two.txt": "" });
  await pass(1);
  await expect.poll(() => headOf(1)).not.toBe(first);
  await pass(1);
  expect(await world.ok(rig.path, "wait", 2)).toMatchObject({ state: "landed" });

  await world.ok(rig.path, "land", "--request", 2, "--no-wait");
  await waits(3);
  await pass(2);
  const { commit } = await world.ok(rig.path, "wait", 3);
  expect(await requests.read(2)).toMatchObject({ merged: true, merge_commit_sha: commit });
  await expect.poll(() => rig.api("GET", "issues/4")).toMatchObject({ state: "closed" });
  expect((await world.ok(rig.path, "status")).reportsBehind).toBeFalsy();
});
