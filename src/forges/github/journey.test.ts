import { expect, test } from "vitest";
import { addWorkflowRun } from "../../../test/github/scans.ts";
import { startGitHub } from "../../../test/github/server.ts";
import { cloneWith } from "../../../test/github/set-up.ts";
import { createWorld, policy } from "../../../test/world.ts";

const NO_SPARES = "[workspaces]\nspares = 0\n";

test.each(["push", "merge"])(
  "an issue becomes a request and lands by %s, through the built command",
  async (landing) => {
    const world = createWorld();
    const style = landing === "push" ? "squash" : "merge";
    const github = await startGitHub(world, { "slipway.toml": policy("true", `[landing]\nstyle = "${style}"\n`) });
    world.settings(`[[forge]]\nkind = "github"\nurl = "${github.url}"\nlanding = "${landing}"\n${NO_SPARES}`);
    const path = await cloneWith(world, github);
    await world.ok(world.root, "rig", "add", path);
    github.addIssue("author", { title: "Add tax" });

    const workspace = await world.ok(path, "start", "--issue", 1);
    const head = world.commit(workspace.path, { "tax.txt": "tax\n" });
    await world.ok(workspace.path, "propose");
    if (landing === "push") {
      const audit = { path: ".github/workflows/audit.yml", repository_id: 77 };
      const rules = [
        { type: "pull_request", parameters: { required_approving_review_count: 0 } },
        { type: "workflows", parameters: { workflows: [audit] } },
      ];
      github.rulesets.push({ id: 1, branch: "main", bypass: { gate: "always" }, rules });
      addWorkflowRun(github, head, { ...audit, isRequired: true, conclusion: "failure" });
      expect(await world.json(path, "land", "--request", 2)).toMatchObject({ exit: 1 });
      addWorkflowRun(github, head, { ...audit, isRequired: true });
    } else {
      const reviews = { required_approving_review_count: 1 };
      github.protections.main = {
        required_pull_request_reviews: reviews,
        required_status_checks: { contexts: ["slipway"] },
      };
      expect(await world.json(path, "land", "--request", 2)).toMatchObject({ exit: 2 });
      await github.api("POST", "/pulls/2/reviews", { event: "APPROVE" }, "reviewer");
    }
    await world.ok(path, "land", "--request", 2);

    expect(github.repository.git("show", "main:tax.txt")).toBe("tax");
    expect(await github.api("GET", "/pulls/2")).toMatchObject({ merged_at: expect.any(String) });
    const patiently = { timeout: 20_000 };
    await expect
      .poll(() => github.statuses.find(({ sha }) => sha === head), patiently)
      .toMatchObject({ state: "success" });
    await expect.poll(() => Object.keys(github.repository.branches()), patiently).toEqual(["main"]);
    expect(github.issue(1).state).toBe("closed");
  },
);

test("a token without the scope `workflow` is named by doctor, and when GitHub refuses a workflow file", async () => {
  const world = createWorld();
  const github = await startGitHub(world, { "slipway.toml": policy() });
  world.settings(`[[forge]]\nkind = "github"\nurl = "${github.url}"\n${NO_SPARES}`);
  const path = await cloneWith(world, github, github.newToken("gate", { scopes: ["repo"] }));
  await world.ok(world.root, "rig", "add", path);
  expect(JSON.stringify(await world.json(path, "doctor"))).toContain("lacks the scope `workflow`");
  const workspace = await world.ok(path, "start", "ci");
  world.commit(workspace.path, { ".github/workflows/ci.yml": "on: push\n" });
  for (const command of ["propose", "land"])
    expect(JSON.stringify(await world.json(workspace.path, command))).toContain("Give the token the scope `workflow`");
});
