import { expect, test } from "vitest";
import { USERS } from "../../../test/gitlab/names.ts";
import { cloneAsGate, startGitLab } from "../../../test/gitlab/server.ts";
import { createWorld, policy } from "../../../test/world.ts";

test.each([
  ["push", "squash"],
  ["merge", "merge"],
])("on a stand-in for GitLab, an issue lands by %s as a %s", async (landing, style) => {
  const world = createWorld();
  const files = { "slipway.toml": policy("true", `[landing]\nstyle = "${style}"\n`) };
  const { url, canonical, project, protect } = await startGitLab(world, files);
  if (landing === "merge") protect("main", 0, 40);
  // The merge call then needs the gate's own status to have passed.
  project.settings.only_allow_merge_if_pipeline_succeeds = true;
  world.settings(`[[forge]]\nkind = "gitlab"\nurl = "${url}"\nlanding = "${landing}"\n`);
  const path = await cloneAsGate(world, { url, canonical });
  await world.ok(world.root, "rig", "add", path, "--name", "shop");
  project.open(project.issues, USERS[1], { title: "Add a cart" });

  const workspace = await world.ok(path, "start", "--issue", 1);
  const head = world.commit(workspace.path, { "cart.txt": "cart\n" });
  await world.ok(workspace.path, "propose");
  expect(project.requests).toMatchObject([{ sha: head, state: "opened", description: expect.stringContaining("#1") }]);
  await world.ok(path, "land", "--request", 1);

  expect(project.repository.git("show", "main:cart.txt")).toBe("cart");
  await expect.poll(() => Object.keys(project.repository.branches()), { timeout: 20_000 }).toEqual(["main"]);
  expect([project.requests[0].state, project.issues[0].state]).toEqual(["merged", "closed"]);
  const status = () => project.statuses.findLast(({ sha }) => sha === head);
  await expect.poll(status, { timeout: 20_000 }).toMatchObject({ name: "slipway", status: "success" });
});
