import { join } from "node:path";
import { expect, test } from "vitest";
import { sampleApp } from "../../../test/apps.ts";
import { planOf, scripted } from "../../../test/changes.ts";
import { giteaRepository, giteaRig } from "../../../test/gitea.ts";
import { requestsOf } from "../../../test/requests.ts";
import { createWorld } from "../../../test/world.ts";
import * as schemas from "../../http/schemas.ts";
import { appView } from "../../projects/app-view.ts";
import { findProject } from "../../projects/find.ts";
import { runnerPid } from "../../runner-client/summon.ts";
import { changeById, hasConductor, updateChange } from "../../store/apps/changes.ts";
import { changeView } from "../view.ts";

const forgeAt = (url) => `[[forge]]\nkind = "gitea"\nurl = "${url}"\npoll = "200ms"\n`;

test("changes land through a protected branch of the real Gitea, whatever people do to their requests", async () => {
  const world = createWorld();
  const rig = await giteaRig(world);
  const [host, requests] = [world.host(), requestsOf(rig)];
  const onlyAuthor = { enable_push: true, enable_push_whitelist: true, push_whitelist_usernames: ["author"] };
  await requests.protect({ required_approvals: 1, ...onlyAuthor });
  const issue = await rig.api("POST", "issues", { title: "Unrelated" });
  const tasks = { landing: { repair: "echo both > t1.txt" } };
  const plan = planOf({ t1: [] }, `WIP: fixes #${issue.number}`);
  plan.tasks[0].title = `Resolves #${issue.number}`;
  scripted(world, { plan, tasks, more: forgeAt(rig.url) });
  const change = (...args) => world.ok(rig.path, "change", ...args);
  const view = (id) => changeView(host, changeById(host, id));
  async function waits(id, words, taskCount = 1) {
    const now = () => view(id).failure?.summary ?? `${view(id).tasks.length} ${view(id).request?.waitingFor}`;
    await expect.poll(now).toContain(`${taskCount} ${words}`);
    return view(id).request;
  }

  await change(`Ask @reviewer about ${rig.path}\nCloses #${issue.number}`, "--no-wait");
  const { number, url } = await waits(1, "approval: 0 of 1");
  await expect.poll(() => hasConductor(host, { id: 1 })).toBe(false);
  const { workedMs } = view(1);
  const opened = await requests.read(number);
  expect(opened.draft).toBe(false);
  expect(opened.body).toMatch(/Goal.*reviewer about <host>.*Plan.*Carry out t1.*Verdicts.*t1: passed test/s);
  const shown = await world.run(rig.path, ["change", "--show", 1]);
  expect(shown.stdout).toContain(`Request ${number} waits for approval: 0 of 1 approval. ${url}`);
  expect(view(1).workedMs).toBe(workedMs);

  // As after a kill between opening the request and the record of that.
  updateChange(host, 1, { offer: null, forgeWait: null, isCancelling: true });
  expect(await world.json(rig.path, "change", "--wait", 1)).toMatchObject({ data: { state: "cancelled" } });
  expect(await requests.read(number)).toMatchObject({ draft: true, body: expect.stringContaining("cancelled") });
  await change("--retry", 1, "--no-wait");
  await waits(1, "approval");

  rig.push({ "t1.txt": "theirs\n" });
  await waits(1, "approval", 2);
  await requests.pushTo({ number, branch: opened.head.ref }, { "extra.txt": "extra\n" });
  await waits(1, "a person to land it", 2);
  await change("--amend", 1, "Say more", "--no-wait");
  await waits(1, "approval", 3);
  expect((await requests.read(number)).body).toMatch(/Say more.*landing: passes every check.*feedback: passed/s);

  process.kill(runnerPid(host), "SIGKILL");
  await requests.review(number);
  const landed = schemas.change.parse(await change("--wait", 1));
  expect(landed).toMatchObject({
    state: "landed",
    commit: rig.tip(),
    generation: 1,
    request: { number, state: "merged" },
  });
  expect(world.git(rig.path, "show", "main:t1.txt", "main:extra.txt", "main:feedback.txt")).toBe(
    "both\nextra\nfeedback",
  );
  expect(await requests.read(number)).toMatchObject({ merged: true, body: expect.stringContaining("It has landed") });
  expect(await rig.api("GET", "pulls?state=all")).toHaveLength(1);

  await change("Again", "--no-wait");
  const second = await waits(2, "approval");
  updateChange(host, 2, { offer: null, forgeWait: null });
  expect(await waits(2, "approval")).toEqual(second);
  await rig.api("PATCH", `pulls/${second.number}`, { state: "closed" }, "reviewer");
  const closed = await world.json(rig.path, "change", "--wait", 2);
  expect(closed).toMatchObject({
    exit: 1,
    data: { failure: { code: "request_closed" }, request: { state: "closed" } },
  });
  await change("--retry", 2, "--no-wait");
  const third = await waits(2, "approval");
  await world.ok(rig.path, "stop");
  await requests.review(third.number);
  // As the forge's own page offers it, with the description as the commit's message.
  const squash = { Do: "squash", MergeMessageField: (await requests.read(third.number)).body };
  await expect
    .poll(() => rig.api("POST", `pulls/${third.number}/merge`, squash, "reviewer").catch(String))
    .toBeUndefined();
  expect(await change("--wait", 2)).toMatchObject({ state: "landed", commit: rig.tip(), generation: null });
  expect((await world.run(rig.path, ["change", "--show", 2])).stdout).toContain("merged past the gate");
  expect((await change("--diff", 2)).paths).toEqual(["t1.txt"]);

  await expect.poll(() => world.git(rig.path, "ls-remote", "--heads", "origin").split("\n")).toHaveLength(1);
  expect((await rig.api("GET", `issues/${issue.number}`)).state).toBe("open");
  expect(await rig.api("GET", `issues/${issue.number}/timeline`)).toBeFalsy();
});

test('a project on the real Gitea goes from a goal to a release, reviewed and under landing = "merge"', async () => {
  const world = createWorld();
  const { api, url, tokens, slug: other } = await giteaRepository(world);
  world.write(world.env.HOME, { ".gitconfig": "" });
  world.env.GITEA_TOKEN = tokens.owner;
  const more = `${forgeAt(url)}landing = "merge"\n[projects]\nforge = "${url}"\nowner = "owner"\n`;
  const { folder } = scripted(world, { tasks: { t1: 'cp -R "$here/app/." .' }, more });
  world.write(join(folder, "app"), sampleApp());
  const slug = `${other.split("/")[1]}-app`;
  await world.ok(world.root, "project", "create", "Book", "--slug", slug);
  const change = (...args) => world.ok(world.root, "--rig", slug, "change", ...args);

  expect(await change("A guest book", "--review")).toMatchObject({ awaiting: "plan" });
  expect(await change("--approve", 1)).toMatchObject({ awaiting: "landing", request: null });
  const { request, commit, generation } = await change("--approve", 1);
  expect(await api("GET", `/repos/owner/${slug}/pulls/${request.number}`)).toMatchObject({ merge_commit_sha: commit });
  const host = world.host();
  await expect
    .poll(() => appView(host, findProject(host, slug)).releases[0])
    .toMatchObject({ generation, status: "deployed" });
  expect(generation).toBe(1);
});
