import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { database } from "../../store/database/database.ts";
import { rigByName, updateRig } from "../../store/repositories/rigs.ts";

test("a clone is registered once, however it is spelled, and a repository has one rig", async () => {
  const w = createWorld();
  const shop = w.repository();
  w.git(shop.path, "remote", "rename", "origin", "upstream");
  const added = await w.ok(w.root, "rig", "add", "shop");
  expect(added).toMatchObject({
    name: "shop",
    path: shop.path,
    identity: shop.canonical,
    branch: "main",
    head: shop.tip(),
  });
  symlinkSync(shop.path, join(w.root, "link"));
  expect(await w.ok(w.root, "rig", "add", "link/")).toEqual({ ...added, created: false });
  expect(await w.ok(w.root, "rig", "add", `file://${shop.canonical}`)).toEqual({ ...added, created: false });
  w.git(w.root, "clone", "-q", shop.canonical, "second");
  expect((await w.json(w.root, "rig", "add", "second")).error.code).toBe("already_registered");
  const other = w.repository("other");
  expect((await w.json(w.root, "rig", "add", other.path, "--name", "SHOP")).error.code).toBe("name_taken");
  expect((await w.json(w.root, "rig", "add", other.path, "--name", "../x")).error.code).toBe("bad_name");
  expect((await w.ok(w.root, "rig", "list")).rigs.map(({ name }) => name)).toEqual(["shop"]);
});

test("what cannot be a rig is refused by name, and nothing is registered", async () => {
  const w = createWorld();
  const shop = w.repository("shop", { "src/a": "a" });
  shop.push({ b: "b" });
  const clone = (name, ...flags) => {
    w.git(w.root, "clone", "-q", ...flags, `file://${shop.canonical}`, name);
    return join(w.root, name);
  };
  w.write(clone("dirty"), { stray: "x" });
  w.git(clone("topic"), "switch", "-qc", "topic");
  w.git(clone("split"), "config", "remote.origin.pushurl", join(w.root, "fork.git"));
  w.git(clone("forked"), "remote", "add", "fork", join(w.root, "fork.git"));
  w.git(clone("alone"), "remote", "remove", "origin");
  w.git(shop.path, "worktree", "add", "-q", "../linked");
  w.git(w.root, "init", "-q", "--bare", "empty.git");
  w.git(w.root, "init", "-q", "unborn");
  w.git(join(w.root, "unborn"), "remote", "add", "origin", "../empty.git");
  const cases = {
    [shop.canonical]: "bare_repository",
    [clone("shallow", "--depth=1")]: "shallow_clone",
    [clone("partial", "--filter=blob:none")]: "partial_clone",
    [`file://${w.root}/empty.git`]: "empty_canonical",
    dirty: "dirty",
    topic: "wrong_branch",
    split: "split_remote",
    forked: "ambiguous_remote",
    alone: "no_remote",
    linked: "linked_worktree",
    unborn: "no_commits",
    "shop/src": "not_repository_root",
    user: "not_a_repository",
    nowhere: "no_such_folder",
    "https://": "bad_url",
  };
  for (const [source, code] of Object.entries(cases)) {
    expect(await w.json(w.root, "rig", "add", source), source).toMatchObject({ exit: 2, error: { code } });
  }
  expect((await w.ok(w.root, "rig", "list")).rigs).toEqual([]);
  expect((await w.ok(w.root, "rig", "add", "forked", "--remote", "origin")).identity).toBe(shop.canonical);
});

test("an absent canonical and unpushed commits only warn", async () => {
  const w = createWorld();
  const [ahead, away] = [w.repository("ahead"), w.repository("away")];
  w.commit(ahead.path, { a: "a" });
  w.git(away.path, "remote", "set-url", "origin", "https://me:s3cret@git.example.test/Acme/Group/Away.git");
  expect(await w.json(w.root, "rig", "add", "ahead")).toMatchObject({
    exit: 0,
    stderr: expect.stringContaining("lacks"),
  });
  w.git(away.path, "config", `url.${w.root}/gone/.insteadOf`, "https://me:s3cret@git.example.test/");
  const added = await w.json(w.root, "rig", "add", "away");
  expect(added).toMatchObject({ exit: 0, data: { identity: "git.example.test/acme/group/away", branch: "main" } });
  expect(added.stderr).toContain("did not answer");
  expect(JSON.stringify(added)).not.toContain("s3cret");
});

test("credentials in a URL clone the rig, and are neither stored nor printed", async () => {
  const w = createWorld();
  const shop = w.repository();
  w.git(shop.canonical, "update-server-info");
  w.git(w.root, "config", "--global", "credential.helper", "store");
  const server = createServer((request, response) => {
    const file = join(w.root, request.url.split("?")[0]);
    if (request.headers.authorization !== `Basic ${btoa("me:s3cret/$x")}`)
      response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const rest = `127.0.0.1:${server.address().port}/acme/shop.git`;
  const refused = await w.json(w.root, "rig", "add", `http://me:s3cret-not@${rest}`);
  expect(refused).toMatchObject({ exit: 4, error: { code: "canonical_unreachable" } });
  const added = await w.json(w.root, "rig", "add", `http://me:s3cret%2F$x@${rest}`);
  expect(added.data).toMatchObject({ name: "shop", url: `http://${rest}`, head: shop.tip() });
  expect(added.stderr).toContain("not kept");
  expect(JSON.stringify([refused, added])).not.toContain("s3cret");
  expect(spawnSync("grep", ["-rl", "s3cret", w.home, w.env.HOME]).status).toBe(1);
  expect(readdirSync(join(w.home, "rigs"))).toEqual(["shop"]);
});

test("--host needs no forge, also for SHA-256, and parallel adds agree", async () => {
  const w = createWorld();
  w.git(w.root, "init", "-q", "--object-format=sha256", "-b", "trunk", "solo");
  const path = join(w.root, "solo");
  const head = w.commit(path, { a: "a" });
  const added = await Promise.all([1, 2, 3].map(() => w.ok(w.root, "rig", "add", "solo", "--host")));
  expect(added.filter(({ created }) => created)).toHaveLength(1);
  expect(added[0]).toMatchObject({
    hosted: true,
    branch: "trunk",
    head,
    identity: join(w.home, "canonicals/solo.git"),
  });
  expect(w.git(path, "ls-remote", "slipway", "HEAD")).toContain(head);
  expect((await w.ok(path, "rig", "verify")).ok).toBe(true);
  const url = `file://${w.repository().canonical}`;
  const copy = await w.ok(w.root, "rig", "add", url, "--host");
  expect(copy.hosted).toBe(true);
  expect(await w.ok(w.root, "rig", "add", url, "--host")).toEqual({ ...copy, created: false });
});

test("remove orphans nothing unasked, deletes no checkout, and the rig can come back", async () => {
  const w = createWorld();
  const url = `file://${w.repository().canonical}`;
  const rig = await w.ok(w.root, "rig", "add", url);
  const workspace = await w.ok(rig.path, "start", "fix");
  w.write(workspace.path, { draft: "mine" });
  const refused = await w.json(w.root, "rig", "remove", "shop");
  expect(refused).toMatchObject({ exit: 2, error: { code: "rig_in_use", hint: expect.stringContaining("finish") } });
  expect(await w.ok(w.root, "rig", "remove", "shop", "--force")).toMatchObject({ rigs: [], left: [workspace.path] });
  expect(await w.ok(w.root, "rig", "add", url)).toEqual(rig);
  await w.ok(rig.path, "start", "fix");
  expect(w.git(workspace.path, "status", "--short")).toBe("?? draft");
});

test("remove waits for finished workspaces and open submissions", async () => {
  const w = createWorld();
  const shop = await w.rig();
  await w.ok(shop.path, "start", "fix");
  await w.ok(shop.path, "finish", "fix");
  expect((await w.json(w.root, "rig", "remove", "shop")).error.message).toContain("`restore` can still bring back");
  const rigId = rigByName(w.host(), "shop").id;
  const submission = { rigId, kind: "land", target: "main", item: "fix", head: shop.tip(), createdAt: 0 };
  await w.run(w.root, ["stop"]);
  updateRig(w.host(), rigId, { paused: true });
  database(w.host()).insert("submissions", submission);
  expect((await w.json(w.root, "rig", "remove", "shop", "--force")).error.hint).toContain("withdraw");
  w.git(shop.path, "remote", "remove", "origin");
  expect((await w.ok(w.root, "rig", "remove", "shop", "--force")).rigs).toEqual([]);
});
