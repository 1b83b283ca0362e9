import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../test/world.ts";
import { DAY } from "../host/values/duration.ts";
import { requestChores } from "../runner-client/summon.ts";
import { listProjects, updateProject } from "../store/apps/projects.ts";
import { submissionById } from "../store/queue/submissions.ts";
import { allRigs } from "../store/repositories/rigs.ts";
import { archiveProject, restoreProject } from "./archive.ts";
import { projectChores } from "./clean-up.ts";
import { createProject } from "./create.ts";
import { bindProject, projectFolder } from "./find.ts";

async function begin() {
  const world = createWorld();
  world.settings("[workspaces]\nspares = 0\n");
  const host = world.host();
  const project = await createProject(host, { name: "Shop", slug: "shop" });
  const start = async (item) => (await world.ok(world.root, "--rig", "shop", "start", item)).path;
  return { ...world, host, project, start };
}

test("unlanded work stops an archiving that is not forced, and an archived project takes no work", async () => {
  const { host, project, start, write, commit, ok, json } = await begin();
  const path = await start("page");
  const refused = (work) =>
    expect(archiveProject(host, project)).rejects.toMatchObject({
      code: "unlanded_work",
      message: expect.stringContaining(work),
    });
  write(path, { "slipway.toml": policy() });
  await refused("workspace page");
  commit(path, {});
  await refused("workspace page");
  await ok(path, "pause");
  const { id } = await ok(path, "land", "--no-wait");
  await refused(`submission ${id}`);

  expect(await ok(path, "project", "archive", "--force")).toMatchObject({ status: "archived" });
  expect(submissionById(host, id).state).toBe("withdrawn");
  for (const args of [["start", "more"], ["land"], ["project", "provision"]])
    expect(await json(path, ...args)).toMatchObject({ exit: 2, error: { code: "project_archived" } });
  await expect(bindProject(host, project)).rejects.toMatchObject({ code: "project_archived" });
  await expect(createProject(host, { name: "B", slug: "shop" })).rejects.toMatchObject({ code: "slug_taken" });

  expect(await ok(path, "project", "restore")).toMatchObject({ status: "active", archivedAt: null });
  expect(await ok(path, "land", "--no-wait")).toMatchObject({ state: "queued" });
});

test("work that landed as a squash does not stop an archiving", async () => {
  const { host, project, start, commit, git } = await begin();
  const path = await start("page");
  commit(path, { "a.txt": "a" });
  const squash = git(path, "commit-tree", "HEAD^{tree}", "-p", project.seed, "-m", "Squashed");
  git(path, "push", "-q", "origin", `${squash}:refs/heads/squash`);
  await expect(archiveProject(host, project)).rejects.toMatchObject({ code: "unlanded_work" });
  git(project.url, "update-ref", "refs/heads/main", squash);
  expect(await archiveProject(host, project)).toMatchObject({ status: "archived" });
});

test("after 7 days the runner deletes the project and frees its slug, but keeps unlanded files", async () => {
  const { host, project, start, write } = await begin();
  const other = await createProject(host, { name: "Other", slug: "other" });
  const [clean, dirty] = [await start("clean"), await start("dirty")];
  const { rig } = await bindProject(host, project);
  write(projectFolder(host, project), { "data/store": "x" });
  const archived = await archiveProject(host, project);
  expect(await archiveProject(host, project)).toEqual(archived);
  write(dirty, { "notes.txt": "mine" });
  const folders = [project.url, rig.path, projectFolder(host, project), clean];

  updateProject(host, project, { archivedAt: Date.now() - 6.9 * DAY });
  await projectChores(host, new AbortController().signal);
  expect(folders.filter(existsSync)).toEqual(folders);

  updateProject(host, project, { archivedAt: Date.now() - 7 * DAY });
  await expect(restoreProject(host, project)).rejects.toMatchObject({ code: "project_expired" });
  requestChores(host);
  await expect.poll(() => listProjects(host), { timeout: 30_000 }).toEqual([other]);
  expect(folders.filter(existsSync)).toEqual([]);
  expect(readFileSync(join(dirty, "notes.txt"), "utf8")).toBe("mine");
  expect(allRigs(host).map(({ name }) => name)).toEqual(["other"]);
  expect((await createProject(host, { name: "Again", slug: "shop" })).id).not.toBe(project.id);
});

test("work that was left in the rig itself stands in the way of archiving too", async () => {
  const world = createWorld();
  await world.ok(world.root, "project", "create", "Shop", "--slug", "shop");
  const [{ path }] = (await world.ok(world.root, "rig", "list")).rigs;
  world.git(path, "switch", "-qc", "stray");
  world.commit(path, { notes: "" });
  world.git(path, "switch", "-q", "main");
  world.write(path, { draft: "" });
  const { error } = await world.json(world.root, "project", "archive", "shop");
  expect(error).toMatchObject({
    code: "unlanded_work",
    message: expect.stringMatching(/uncommitted changes.*branch stray/),
  });
});
