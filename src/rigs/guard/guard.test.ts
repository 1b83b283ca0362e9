import { renameSync, symlinkSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { install } from "../../../test/installations.ts";
import { createWorld, ENTRY } from "../../../test/world.ts";
import { createHost } from "../../host/host.ts";
import { database } from "../../store/database/database.ts";
import { openGuard } from "./guard.ts";

const ROOT = "SLIPWAY_CANONICAL_REPOSITORY_ROOT";
const OLD_ROOT = "GITEA_CANONICAL_REPOSITORY_ROOT";

async function twoRigs() {
  const w = createWorld();
  const [shop, blog] = [await w.rig("shop"), await w.rig("blog")];
  const fields = { role: "author", canonical_repository_root: shop.path, allowed_repositories: ["Acme/shop"] };
  const save = (text) => w.write(w.root, { "p.json": text });
  const profile = (changes = {}) => save(JSON.stringify({ profiles: { p: { ...fields, ...changes } } }, null, 1));
  const open = (start = {}, env = {}) =>
    openGuard(createHost({ env: { ...w.env, ...env }, entry: ENTRY }), { cwd: w.root, config: "p.json", ...start });
  profile();
  return { w, shop, blog, save, profile, open };
}

const mutate = (guard, call = {}, body = async (binding, _) => binding.rig.name) =>
  guard.mutate({ tool: "change", claim: {}, needs: "author", details: {}, ...call }, body);
const read = (guard, claim = {}) => guard.read({ tool: "look", claim }, (binding) => guard.parity(binding));
const refuses = (promise, code, words = "") =>
  expect(promise).rejects.toMatchObject({ exit: 2, code, message: expect.stringContaining(words) });

test("the root comes from the environment, else the profile, else the start directory", async () => {
  const { w, shop, blog, profile, open } = await twoRigs();
  const bare = { config: undefined };
  expect(await open({ cwd: blog.path, config: "../p.json" })).toMatchObject({
    slug: "acme/shop",
    source: "profile",
    profile: "p",
  });
  expect(await open({ ...bare, cwd: blog.path })).toMatchObject({
    slug: "acme/blog",
    source: "start-directory",
    role: "author",
    profile: null,
  });
  expect(await open(bare, { [ROOT]: `${shop.path}/`, [OLD_ROOT]: blog.path })).toMatchObject({
    slug: "acme/shop",
    source: "environment",
  });
  await refuses(open({}, { [OLD_ROOT]: blog.path }), "repository_not_allowed", "acme/blog");
  await refuses(open(bare), "no_rig");
  for (const root of ["", "shop", join(w.root, "gone")]) await refuses(open({}, { [ROOT]: root }), "bad_root", ROOT);
  for (const root of [join(shop.path, ".git"), w.repository("new").path, join(shop.path, "README.md")])
    await refuses(open({}, { [ROOT]: root }), "unregistered_root");
  profile({ allowed_repositories: undefined });
  await refuses(open(), "repository_not_allowed", "has no allowed_repositories");
  profile();
  w.git(shop.path, "remote", "rename", "origin", "forge");
  expect(await mutate(await open())).toBe("shop");
  w.git(shop.path, "remote", "set-url", "forge", blog.canonical);
  await refuses(open(), "conflicting_binding");
});

test("profiles read alike from JSON and TOML, and a mistake is named", async () => {
  const { w, shop, save, profile, open } = await twoRigs();
  const fields = `"canonical_repository_root": "${shop.path}",\r\n"allowed_repositories": "acme/shop"`;
  save(`\ufeff{"profiles": {"p": {${fields}}}}\r\n`);
  expect(await open()).toMatchObject({ role: "reader", slug: "acme/shop" });
  save(`{"profiles": {"p": {${fields}}, "q": {${fields}, "role": "Maintainer"}}}`);
  await refuses(open(), "ambiguous_profile", "p, q");
  await refuses(open({ profile: "constructor" }), "unknown_profile");
  expect((await open({ profile: "q" })).role).toBe("maintainer");
  save(`{"profiles": {"p": {${fields}, "allowed_repositories": []}}}`);
  await refuses(open(), "bad_config", 'repeats the key "allowed_repositories" at line 2');
  save(`{"profiles": {"p": {${fields},}}}`);
  await refuses(open(), "bad_config", "comma");
  await refuses(open({ config: "absent.json" }), "bad_config", "absent.json");
  const toml = (root) =>
    w.settings(`[profiles.t]\ncanonical_repository_root = "${root}"\nallowed_repositories = ["acme/shop"]`);
  for (const root of ["", "shop"]) {
    profile({ canonical_repository_root: root });
    toml(root);
    await refuses(open(), "bad_config", "canonical_repository_root");
    await refuses(open({ config: undefined, profile: "t" }), "bad_settings", "canonical_repository_root");
  }
  toml(shop.path);
  expect(await open({ config: undefined, profile: "t" })).toMatchObject({ slug: "acme/shop", source: "profile" });
});

test("a change after the bind is a conflicting binding, until it is undone", async () => {
  const { w, shop, blog, save, profile, open } = await twoRigs();
  const guard = await open();
  const conflicts = (words = "") => refuses(mutate(guard), "conflicting_binding", words);
  for (const change of [
    { canonical_repository_root: blog.path },
    { canonical_repository_root: undefined },
    { role: "maintainer" },
    { allowed_repositories: ["acme/blog"] },
  ]) {
    profile(change);
    await conflicts("profile p");
  }
  save("{");
  await conflicts("not valid JSON");
  profile();
  for (const [key, value] of [
    ["remote.origin.pushurl", blog.canonical],
    [`url.${blog.canonical}.insteadOf`, shop.canonical],
    [`url.${blog.canonical}.pushInsteadOf`, shop.canonical],
  ]) {
    w.git(shop.path, "config", key, value);
    await conflicts();
    await refuses(read(guard), "conflicting_binding");
    w.git(shop.path, "config", "--unset", key);
  }
  expect(await mutate(guard)).toBe("shop");
  renameSync(shop.path, `${shop.path}-moved`);
  symlinkSync(`${shop.path}-moved`, shop.path);
  await conflicts("shop-moved");
  await refuses(read(guard), "conflicting_binding", "shop-moved");
  unlinkSync(shop.path);
  renameSync(`${shop.path}-moved`, shop.path);
  await w.ok(w.root, "rig", "remove", "shop", "--force");
  await conflicts("removed");
});

test("every mutation and refusal is audited, and nothing mutates unaudited", async () => {
  const { w, profile, open } = await twoRigs();
  const guard = await open();
  await mutate(guard, { agent: "one", details: { item: "https://me:secret@git.example.test/x" } });
  await read(guard);
  await refuses(read(guard, { org: "other" }), "wrong_repository");
  await refuses(mutate(guard, { claim: { repo: "blog" } }), "wrong_repository");
  await refuses(
    mutate(guard, {}, async (_, demand) => demand("maintainer", "change the policy")),
    "role_forbids",
    "change the policy",
  );
  await expect(mutate(guard, {}, () => Promise.reject(new Error("broke")))).rejects.toThrow("broke");
  profile({ role: "reader" });
  await refuses(mutate(await open(), { needs: "reader" }), "role_forbids");
  await refuses(open({ profile: "q" }), "unknown_profile");
  const { entries } = await w.ok(w.root, "audit-log");
  expect(entries.map(({ tool, outcome, code }) => `${tool} ${outcome} ${code}`)).toEqual([
    "change done null",
    "look refused wrong_repository",
    "change refused wrong_repository",
    "change refused role_forbids",
    "change failed host_failed",
    "change refused role_forbids",
    "bind refused unknown_profile",
  ]);
  expect(entries[0]).toMatchObject({
    rig: "shop",
    profile: "p",
    agent: "one",
    details: { item: "https://git.example.test/x" },
  });
  const { stdout } = await w.run(w.root, ["audit-log", "--rig", "shop", "--outcome", "refused", "--limit", 1]);
  expect(stdout).toMatch(/^TIME.*\n.*shop +p +- +change +refused +The role reader may not.*\n$/);
  profile();
  database(w.host()).run("DROP TABLE audit_log");
  const ran = [];
  await expect(mutate(guard, {}, async () => String(ran.push("body")))).rejects.toThrow("audit_log");
  expect(ran).toEqual([]);
});

test("a package inside a project goes stale by its content, never by that project's commits", async () => {
  const w = createWorld();
  const shop = await w.rig("shop", { ".gitignore": "node_modules\n" });
  const own = install(w, join(shop.path, "node_modules/slipway"));
  await refuses(openGuard(own.host, { cwd: w.root }), "no_rig");
  const guard = await openGuard(own.host, { cwd: shop.path });
  const head = w.commit(shop.path, { a: "" });
  expect(await read(guard)).toMatchObject({
    server_implementation: { kind: "package", stale: false, current_head: expect.stringMatching(/^\w{64}$/) },
    target_repository: { head, canonical_head: shop.tip(), stale: true },
  });
  expect(await mutate(guard)).toBe("shop");
  own.rebuild();
  expect((await read(guard)).server_implementation).toMatchObject({ stale: true, restart_required: true });
  await refuses(mutate(guard), "stale_server");
});

test("a checkout that is also the rig keeps the two dimensions apart", async () => {
  const w = createWorld();
  const shop = await w.rig();
  const own = install(w, shop.path);
  const first = w.commit(shop.path, {}, "Install");
  const guard = await openGuard(own.host, { cwd: shop.path });
  w.git(shop.path, "pack-refs", "--all");
  expect(await read(guard)).toMatchObject({
    server_implementation: { kind: "checkout", startup_head: first, stale: false },
    target_repository: { stale: true },
  });
  const second = w.commit(shop.path, { a: "" });
  w.git(shop.path, "push", "-q");
  expect(await read(guard)).toMatchObject({
    server_implementation: { startup_head: first, current_head: second, stale: true },
    target_repository: { stale: false },
  });
  await refuses(mutate(guard), "stale_server");
});
