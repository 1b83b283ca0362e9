import { expect, test } from "vitest";
import { reaches } from "../../../test/gates.ts";
import { addPull } from "../../../test/github/pulls.ts";
import { startGitHub } from "../../../test/github/server.ts";
import { cloneWith } from "../../../test/github/set-up.ts";
import { createWorld, policy } from "../../../test/world.ts";

const STRICT = [
  { type: "pull_request", parameters: { required_approving_review_count: 1, dismiss_stale_reviews_on_push: true } },
  {
    type: "required_status_checks",
    parameters: { required_status_checks: [{ context: "ci" }], strict_required_status_checks_policy: true },
  },
];

async function onGitHub(style, landing) {
  const world = createWorld();
  const github = await startGitHub(world, { "slipway.toml": policy("true", `[landing]\nstyle = "${style}"\n`) });
  const forge = `[[forge]]\nkind = "github"\nurl = "${github.url}"\nlanding = "${landing}"\npoll = "300ms"\n`;
  // With a second slot, the first of a batch may pass and land alone.
  world.settings(`${forge}[runs]\nmax = 1\n`);
  const path = await cloneWith(world, github);
  await world.ok(world.root, "rig", "add", path);
  const pull = (number) => github.pull(number).pull;
  const pass = (number) => github.api("POST", `/statuses/${pull(number).head}`, { context: "ci", state: "success" });
  return {
    ...{ world, github, path, pull, pass },
    open(branch, fork?) {
      const head = github.repository.push({ [`${branch}.txt`]: "" }, branch);
      github.notice();
      return addPull(github, "author", { title: branch, head: branch, base: "main" }, head, fork).number;
    },
    async makeReady(number) {
      await pass(number);
      await github.api("POST", `/pulls/${number}/reviews`, { event: "APPROVE" }, "reviewer");
    },
  };
}

test("a batch reads as merged, and under strict rules no fork, stack or stale approval stops the line", async () => {
  const { world, github, path, pull, pass, open, makeReady } = await onGitHub("squash", "push");
  await world.ok(path, "pause");
  for (const name of ["one", "two"]) await world.ok(path, "land", "--request", open(name), "--no-wait");
  await world.ok(path, "resume");
  const landed = [await world.ok(path, "wait", 1), await world.ok(path, "wait", 2)];
  expect(landed[0].generation).toBe(landed[1].generation);
  expect([1, 2].map(pull)).toMatchObject(landed.map(({ commit }) => ({ head: commit, mergedAt: expect.any(String) })));

  const forked = open("idea", "visitor/shop");
  pull(forked).maintainerCanModify = true;
  const parent = await world.ok(path, "start", "parent");
  world.commit(parent.path, { "parent.txt": "" });
  const child = await world.ok(path, "start", "child", "--from", "parent");
  world.commit(child.path, { "child.txt": "" });
  const { number } = (await world.ok(child.path, "propose")).request;
  github.repository.push({ "other.txt": "" });
  github.rulesets.push({ id: 1, branch: "main", bypass: { gate: "always" }, rules: STRICT });
  for (const each of [forked, number]) await makeReady(each);
  expect((await world.json(path, "land", "--request", forked)).data).toMatchObject({
    state: "withdrawn",
    failure: { code: "request_behind" },
  });

  const { id } = await world.ok(child.path, "land", "--no-wait");
  await reaches(world, { path }, id, { step: "waiting for the forge's checks: ci" });
  const first = pull(number).head;
  expect(pull(number).reviews).toMatchObject([{ state: "DISMISSED" }]);
  await world.ok(parent.path, "land");
  await pass(number);
  await expect.poll(() => pull(number).head).not.toBe(first);
  await pass(number);
  const { commit } = await world.ok(path, "wait", id);
  expect(pull(number)).toMatchObject({ head: commit, mergedAt: expect.any(String) });
});

test("replayed commits that cost the merge call its approval stay, and land with the next", async () => {
  const { world, github, path, pull, open, makeReady } = await onGitHub("rebase", "merge");
  const number = open("tax");
  const tip = github.repository.push({ "other.txt": "" });
  github.rulesets.push({ id: 1, branch: "main", rules: STRICT });
  await makeReady(number);
  expect((await world.json(path, "land", "--request", number)).data).toMatchObject({
    failure: { code: "request_unapproved" },
  });
  expect(github.repository.git("rev-parse", "tax^@")).toBe(tip);
  await makeReady(number);
  await world.ok(path, "land", "--request", number);
  expect(pull(number).mergedAt).not.toBeNull();
});
