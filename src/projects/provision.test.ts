import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, PROJECT } from "../../test/world.ts";
import { findProgram } from "../host/processes/subprocess.ts";
import { listProjects } from "../store/apps/projects.ts";
import { allRigs, updateRig } from "../store/repositories/rigs.ts";
import { CONVENTIONS } from "./conventions.ts";
import { createProject } from "./create.ts";
import { bindProject, findProject } from "./find.ts";
import { provisionProject } from "./provision.ts";
import { pushSeed } from "./seed.ts";

test("a new project has one commit, a guarded canonical and a rig that is named after its slug", async () => {
  const { root, ok, json, git, commit, write, env } = createWorld();
  write(env.HOME, {
    ".config/git/config": "[commit]\ngpgSign = false\n[core]\nautocrlf = true\nhooksPath = /nowhere\n",
  });
  const project = await ok(root, "project", "create", " Gäste <b> ", "--slug", "guests");
  const { url, commit: seed } = project.canonical;
  expect(project).toMatchObject({ name: "Gäste <b>", status: "active", rig: "guests", canonical: { generation: 0 } });
  expect(git(url, "rev-list", "--all")).toBe(seed);
  expect(git(url, "ls-tree", "-r", "--name-only", "main")).toBe(".gitignore");
  expect(git(url, "show", "main:.gitignore")).toBe("node_modules");
  expect(await ok(root, "rig", "verify", "guests")).toMatchObject({ ok: true });

  const client = join(root, "client");
  git(root, "clone", "-q", url, client);
  commit(client, { "a.txt": "a" });
  expect(() => git(client, "push", "origin", "main")).toThrow(/only the gate moves main/);

  expect(await ok(root, "project", "provision", project.id)).toEqual(project);
  expect(await ok(root, "--rig", "guests", "project", "provision")).toEqual(project);
  expect(await ok(client, "project", "provision")).toEqual(project);
  expect(await ok(root, "project", "list")).toEqual({ projects: [project] });
  expect(await json(root, "project", "provision", "other")).toMatchObject({
    exit: 2,
    error: { code: "unknown_project" },
  });
  const removal = await json(root, "rig", "remove", "guests", "--force");
  expect(removal).toMatchObject({ exit: 2, error: { hint: expect.stringContaining("project archive guests") } });
});

test("names and slugs are held to their limits, and a rig's name is a taken slug", async () => {
  const world = createWorld();
  const host = world.host();
  await world.rig("Shop");
  for (const slug of ["", "a", "a".repeat(64), "Ab", "-ab", "ab-", "a--b", "a_b", "a.b", "../ab", "ab\n", "äb"])
    await expect(createProject(host, { name: "A", slug }), slug).rejects.toMatchObject({ code: "bad_project" });
  for (const name of ["", "  ", "a".repeat(121), "a\nb", "a\0b"])
    await expect(createProject(host, { name, slug: "ab" }), name).rejects.toMatchObject({ code: "bad_project" });
  await expect(createProject(host, { name: "A", slug: "shop" })).rejects.toMatchObject({ code: "slug_taken" });
  expect((await world.json(world.root, "--rig", "Shop", "project", "archive")).error.code).toBe("unknown_project");
  expect(listProjects(host)).toEqual([]);

  const first = await createProject(host, { name: "🚢".repeat(120), slug: "z".repeat(63) });
  const second = await createProject(host, { name: "A", slug: "a1" });
  expect(listProjects(host, { limit: 1 })).toEqual([first]);
  expect(listProjects(host, { after: first.id })).toEqual([second]);
});

test("of several creations with one slug, one wins", async () => {
  const { root, json, host } = createWorld();
  const answers = await Promise.all([1, 2, 3].map((n) => json(root, "project", "create", `N${n}`, "--slug", "shop")));
  expect(answers.map(({ error }) => error?.code).sort()).toEqual(["slug_taken", "slug_taken", undefined]);
  expect(allRigs(host()).map(({ name }) => name)).toEqual(["shop"]);
});

test("only a project without source, at generation 0, is seeded", async () => {
  const world = createWorld();
  const { git } = world;
  const host = world.host();
  const project = await createProject(host, { name: "Shop", slug: "shop" });
  const { url, seed } = project;
  const { rig } = await bindProject(host, project);

  git(url, "update-ref", "-d", "refs/heads/main");
  expect(await Promise.all([1, 2, 3].map(() => provisionProject(host, project)))).toEqual([project, project, project]);
  expect(git(url, "rev-list", "--all")).toBe(seed);

  for (const folder of [url, rig.path]) rmSync(folder, { recursive: true });
  await provisionProject(host, project);
  expect([git(url, "rev-parse", "main"), git(rig.path, "rev-parse", "HEAD")]).toEqual([seed, seed]);

  // Source that arrives between the look and the write.
  const other = git(url, "commit-tree", "main^{tree}", "-m", "Other");
  git(url, "update-ref", "refs/heads/main", other);
  expect(await pushSeed(host, project)).toBe(other);
  await provisionProject(host, project);
  expect(git(url, "rev-parse", "main")).toBe(other);

  updateRig(host, rig.id, { generation: 1 });
  git(url, "update-ref", "-d", "refs/heads/main");
  await expect(provisionProject(host, project)).rejects.toMatchObject({ code: "source_lost" });
  expect(git(url, "for-each-ref")).toBe("");
  rmSync(url, { recursive: true });
  await expect(provisionProject(host, project)).rejects.toMatchObject({ code: "source_lost" });
  expect(existsSync(url)).toBe(false);
});

test.each(["init", "mktree", "push", "clone"])(
  "a creation that is killed after `git %s` is completed",
  async (step) => {
    const world = createWorld();
    const { root, env, git } = world;
    const real = findProgram("git", env.PATH);
    world.write(root, { "bin/git": `#!/bin/sh\n"${real}" "$@" || exit\n[ "$1" != ${step} ] || kill -9 $PPID\n` });
    chmodSync(join(root, "bin/git"), 0o755);
    const options = { env: { PATH: `${root}/bin:${env.PATH}` } };
    expect((await world.run(root, ["project", "create", "Shop", "--slug", "shop"], options)).exit).toBeNull();

    const host = world.host();
    await expect(createProject(host, { name: "Shop", slug: "shop" })).rejects.toMatchObject({
      hint: expect.stringContaining("project provision shop"),
    });
    const project = await provisionProject(host, findProject(host, "shop"));
    expect(git(project.url, "rev-list", "--all")).toBe(project.seed);
    expect((await bindProject(host, project)).rig).toMatchObject({ name: "shop", head: project.seed, hosted: true });
  },
);

test("the docs print the conventions as they are", () => {
  expect(readFileSync(join(PROJECT, "docs/projects.md"), "utf8")).toContain(`\`\`\`text\n${CONVENTIONS}\`\`\`\n`);
});
