import { spawn } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, renameSync, symlinkSync, utimesSync } from "node:fs";
import { hostname } from "node:os";
import { join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWorld } from "../../../test/world.ts";

async function copies() {
  const world = createWorld();
  const shop = await world.rig("shop", { ".gitignore": ".env\n" });
  const folder = join(world.root, "copies");
  const clone = (name) => {
    world.git(world.root, "clone", "-q", shop.canonical, join(folder, name));
    return join(folder, name);
  };
  const audit = async (...more) => {
    const data = await world.ok(world.root, "rig", "audit", folder, ...more);
    return Object.fromEntries(data.copies.map((copy) => [relative(folder, copy.path), copy]));
  };
  return { ...world, shop, folder, clone, audit };
}

test("misleadingly named copies are classed by what they hold", async () => {
  const { root, shop, folder, clone, audit, git, commit, write, repository } = await copies();
  clone(".hidden/precious");
  git(clone("no-remote"), "remote", "remove", "origin");
  commit(clone("commit"), { a: "1" });
  git(clone("branch"), "branch", "idea");
  git(clone("tag"), "tag", "v1");
  write(clone("stash"), { "README.md": "x" });
  git(join(folder, "stash"), "stash");
  git(clone("reflog"), "switch", "--detach");
  commit(join(folder, "reflog"), { a: "2" });
  git(join(folder, "reflog"), "switch", "main");
  write(clone("ignored"), { ".env": "x" });
  for (const [name, a] of Object.entries({ one: "1", same: "1", other: "2" })) write(clone(name), { a });
  git(clone("unwatched"), "update-index", "--assume-unchanged", "README.md");
  write(folder, { "unwatched/README.md": "x", "broken/.git/HEAD": "nonsense" });
  git(clone("case"), "config", "core.ignoreCase", "true");
  write(folder, { "case/readme.md": "x" });
  git(clone("parent"), "worktree", "add", "--detach", "../linked");
  git(root, "clone", "-q", "--shared", clone("lender"), join(folder, "borrower"));
  git(root, "clone", "-q", "--bare", shop.canonical, join(folder, "store"));
  cpSync(repository("blog").path, join(folder, "shop"), { recursive: true });
  symlinkSync(folder, join(folder, "loop"));
  const sleeper = spawn("sleep", ["60"], { cwd: clone("busy") });
  onTestFinished(() => void sleeper.kill());

  const found = await audit(shop.path, join(folder, "loop/tag"));
  const named = (kind) => Object.keys(found).filter((name) => found[name].class === kind);
  expect(named("duplicate")).toEqual([".hidden/precious", "borrower", "no-remote"]);
  expect(named("unique-work").join(" ")).toBe(
    "branch broken case commit ignored lender one other parent reflog same stash tag unwatched",
  );
  expect(["registered", "in-use", "worktree", "bare", "unrelated"].map(named)).toEqual(
    ["../shop", "busy", "linked", "store", "shop"].map((name) => [name]),
  );
  expect(found["no-remote"]).toMatchObject({ rig: "shop", remote: null });
  expect(found.busy.consumers).toEqual([`sleep (pid ${sleeper.pid})`]);
  expect(found.one.contentIdentity).toBe(found.same.contentIdentity);
  expect(found.one.contentIdentity).not.toBe(found.other.contentIdentity);
  expect(found.busy.contentIdentity).toBe(found["../shop"].contentIdentity);
});

test("a copy that a rig or its canonical lives on is never a duplicate", async () => {
  const { root, shop, folder, clone, audit, git, write } = await copies();
  git(root, "clone", "-q", "--shared", clone("lender"), "between");
  write(shop.canonical, { "objects/info/alternates": `${root}/between/.git/objects\n` });
  renameSync(shop.path, join(folder, "moved"));
  symlinkSync(join(folder, "moved"), shop.path);
  const needed = { class: "unique-work", reason: expect.stringContaining("the rig shop") };
  expect(await audit()).toMatchObject({ lender: needed, moved: needed });
});

test("a clone that is ahead of the rig is a duplicate only while the canonical has its commits", async () => {
  const { shop, clone, audit, git, commit } = await copies();
  const ahead = clone("ahead");
  commit(ahead, { a: "1" });
  git(ahead, "push", "-q");
  expect((await audit()).ahead.class).toBe("duplicate");
  git(shop.canonical, "update-ref", "refs/heads/main", "main~");
  expect((await audit()).ahead).toMatchObject({ class: "unique-work", reason: expect.stringContaining("rig sync") });
});

test("work in a submodule is unique, also once the submodule is emptied", async () => {
  const { shop, clone, audit, git, commit, write, repository } = await copies();
  const allow = ["-c", "protocol.file.allow=always", "submodule"];
  git(shop.path, ...allow, "add", repository("lib").canonical, "lib");
  commit(shop.path, {});
  git(shop.path, "push", "-q");
  const [, edited, emptied] = ["clean", "edited", "emptied"].map(clone).map((path) => {
    git(path, ...allow, "update", "--init");
    return path;
  });
  write(edited, { "lib/new": "x" });
  commit(join(emptied, "lib"), { a: "1" });
  git(emptied, "submodule", "deinit", "-f", "lib");
  expect(await audit()).toMatchObject({
    clean: { class: "duplicate" },
    edited: { class: "unique-work", dirty: true },
    emptied: { class: "unique-work", reason: "Keep it. Work in submodules: lib." },
  });
});

test("the audit writes nothing, runs nothing, and prints each value on one line without credentials", async () => {
  const { root, folder, clone, git, write, run } = await copies();
  const copy = clone("two\nlines");
  write(root, { spy: `#!/bin/sh\ntouch ${root}/ran\ncat\n` });
  chmodSync(join(root, "spy"), 0o755);
  write(copy, { ".git/info/attributes": "* filter=spy\n" });
  for (const key of ["filter.spy.clean", "core.fsmonitor"]) git(copy, "config", key, join(root, "spy"));
  git(copy, "remote", "set-url", "origin", "https://me:secret@example.test/acme/shop.git");
  utimesSync(join(copy, "README.md"), 1, 1);
  const index = readFileSync(join(copy, ".git/index"));
  const { stdout } = await run(root, ["rig", "audit", folder]);
  expect(stdout).toContain(`RIG=shop\nPATH=${folder}/two\\nlines\nREMOTE=example.test/acme/shop\n`);
  expect(stdout).not.toContain("secret");
  expect(existsSync(join(root, "ran"))).toBe(false);
  expect(readFileSync(join(copy, ".git/index"))).toEqual(index);
});

test("an intent is judged on its venue only", async () => {
  const { root, shop, write, json, run } = await copies();
  const args = ["rig", "audit", shop.path, "--intent", "intent.toml"];
  const audit = (venue, path) => {
    const blog = '[[rig]]\nname = "blog"\ncanonical = "git@example.test:acme/blog"\n';
    const text = `venue = "${venue}"\n[[rig]]\nname = "shop"\ncanonical = "acme/shop.git"\npath = "${path}"\n${blog}`;
    write(root, { "intent.toml": `\ufeff${text.replaceAll("\n", "\r\n")}` });
    return json(root, ...args);
  };
  expect(await audit(hostname().toUpperCase(), "shop")).toMatchObject({
    exit: 1,
    data: {
      established: true,
      copies: [{ sourceIntentMatch: true }],
      problems: [{ rig: "blog", code: "rig_missing" }],
    },
  });
  expect((await audit(hostname(), "moved")).data).toMatchObject({
    copies: [{ sourceIntentMatch: false }],
    problems: [{ code: "rig_misplaced" }, { code: "rig_missing" }],
  });
  expect(await audit("elsewhere.test", "shop")).toMatchObject({ exit: 2, data: { established: false, problems: [] } });
  expect((await run(root, args)).stdout).toMatch(/^NOT_ESTABLISHED/);
});

test("a clone that a city points at is needed, and that and a dirty rig are problems", async () => {
  const { root, shop, folder, clone, audit, write, json } = await copies();
  for (const name of ["second", "spare", "inclu\u00e9"]) clone(name);
  symlinkSync(join(folder, "second"), join(root, "link"));
  const site = (text) => write(folder, { "city/city.toml": '[[rigs]]\nname = "store"', "city/.gc/site.toml": text });
  const bound = (name, path) => `[[rig]]\nname = "${name}"\npath = "${path}"\n`;
  const problems = async (...args) => {
    const { exit, data } = await json(root, "rig", "audit", ...args);
    return [exit, ...data.problems.map(({ rig, code }) => `${rig} ${code}`)];
  };
  site(bound("store", "../../link") + bound("extra", "../inclue\u0301/part"));
  expect(await json(root, "rig", "audit", folder)).toMatchObject({
    exit: 1,
    data: {
      copies: [{ class: "in-use" }, { class: "in-use", registeredByGc: true }, { class: "duplicate" }],
      problems: [{ rig: "shop", code: "city_mismatch", message: expect.stringContaining(join(folder, "second")) }],
    },
  });
  expect(await problems(shop.path, "--city", "copies/city")).toEqual([1, "shop city_mismatch"]);
  site(bound("shop", "gone"));
  expect(await problems(folder)).toEqual([1, "shop city_mismatch"]);
  site("[[rig");
  expect((await audit()).spare.class).toBe("in-use");
  site(bound("store", shop.path));
  expect(await problems(folder, shop.path)).toEqual([0]);
  write(shop.path, { "README.md": "edited" });
  for (const where of [folder, shop.path]) expect(await problems(where)).toEqual([1, "shop dirty"]);
});
