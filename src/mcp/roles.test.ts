import { expect, test } from "vitest";
import { connect } from "../../test/mcp.ts";
import { createWorld, policy } from "../../test/world.ts";

test("a reader changes nothing, and an author withdraws only its own submissions", async () => {
  const world = createWorld();
  const shop = await world.rig();
  await world.ok(shop.path, "pause");
  const first = await connect(world, shop, { role: "author", flags: ["--agent", "ann"], env: { SLIPWAY_AGENT: "x" } });
  await first.work("fix", { "a.txt": "a" });
  const { id } = await first.ok("land_submit", { item: "fix" });
  await first.client.close();
  await shop.work("typed", { "b.txt": "b" }, "--agent", "ann");
  const typed = await world.ok(shop.path, "land", "typed", "--no-wait");

  const reader = await connect(world, shop, { role: "reader" });
  const values = { item: "fix", message: "More", id, branch: "old", number: 1, body: "Hello" };
  for (const { name, inputSchema, annotations } of reader.tools) {
    const args = Object.fromEntries((inputSchema.required ?? []).map((key) => [key, values[key]]));
    if (!annotations.readOnlyHint) expect(await reader.refused(name, args)).toBe("role_forbids");
    else if (annotations.openWorldHint) expect(await reader.refused(name, args)).toBe("no_forge");
    else await reader.ok(name, args);
  }
  const bob = await connect(world, shop, { role: "author", name: "bob" });
  const namesake = await connect(world, shop, { name: "ann" });
  expect(await bob.refused("land_submit", { item: "fix" })).toBe("role_forbids");
  expect((await namesake.ok("land_submit", { item: "fix" })).id).toBe(id);
  for (const other of [bob, namesake]) expect(await other.refused("land_withdraw", { id })).toBe("role_forbids");
  const again = await connect(world, shop, { role: "author", env: { SLIPWAY_AGENT: "ann" } });
  expect(await again.refused("land_withdraw", { id: typed.id })).toBe("role_forbids");
  expect(await again.refused("branch_delete", { branch: "old" })).toBe("role_forbids");
  expect((await again.ok("land_withdraw", { id })).state).toBe("withdrawn");
  const maintainer = await connect(world, shop, { role: "maintainer" });
  expect((await maintainer.ok("land_withdraw", { id: typed.id })).state).toBe("withdrawn");
});

test("a policy change needs a maintainer, and the target's own change is not one", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("true", '[landing]\nstyle = "squash"\n') });
  const original = `${world.git(shop.path, "show", "HEAD:slipway.toml")}\n`;
  const [author, maintainer] = [await connect(world, shop), await connect(world, shop, { role: "maintainer" })];
  await author.work("updated", { "a.txt": "a" });
  await author.work("behind", { "b.txt": "b" });
  await author.work("rules", { "slipway.toml": `# Ours\n${original}` });
  await author.work("deleted", { "slipway.toml": null });
  for (const item of ["rules", "deleted"]) expect(await author.refused("land_submit", { item })).toBe("role_forbids");
  expect((await maintainer.land("rules")).state).toBe("landed");
  expect(await author.refused("land_submit", { item: "deleted" })).toBe("role_forbids");
  await author.work("rules", { "slipway.toml": original });
  expect(await author.refused("land_submit", { item: "rules" })).toBe("role_forbids");
  expect((await author.ok("workspace_update", { item: "updated" })).incoming).toEqual(["slipway.toml"]);
  for (const item of ["updated", "behind"]) expect((await author.land(item)).state).toBe("landed");
});

test("the gate checks the role and the destination again at a submission's turn", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const original = `${world.git(shop.path, "show", "HEAD:slipway.toml")}\n`;
  const author = await connect(world, shop);
  await world.ok(shop.path, "pause");
  await author.work("rules", { "slipway.toml": `# Ours\n${original}`, "a.txt": "a" });
  await author.work("plain", { "b.txt": "b" });
  shop.push({ "slipway.toml": `# Ours\n${original}` });
  const rules = await author.ok("land_submit", { item: "rules" });
  const plain = await author.ok("land_submit", { item: "plain" });
  shop.push({ "slipway.toml": original });
  const [tip, other] = [shop.tip(), `${world.root}/other.git`];
  world.git(world.root, "clone", "-q", "--bare", shop.canonical, other);
  const rule = `url.${other}.pushInsteadOf`;
  world.git(shop.path, "config", rule, shop.canonical);
  await world.ok(shop.path, "resume");
  expect((await world.run(shop.path, ["wait", plain.id, "--json"])).stdout).toContain("redirects a push");
  expect(world.git(other, "rev-parse", "main")).toBe(tip);
  world.git(shop.path, "config", "--unset", rule);
  await world.ok(shop.path, "resume");
  expect((await world.ok(shop.path, "wait", plain.id)).state).toBe("landed");
  expect((await author.ok("land_status", { id: rules.id, wait_seconds: 40 })).failure.code).toBe("role_forbids");
});

test("only landed branches are deleted, and never a target", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const server = await connect(world, shop, { role: "maintainer" });
  const refused = (branch) => server.refused("branch_delete", { branch });
  const base = shop.tip();
  for (const branch of ["old", "release", "trunk", "ahead"]) world.git(shop.canonical, "branch", branch, "main");
  world.git(shop.path, "branch", "old");
  world.git(
    shop.path,
    "branch",
    "ahead",
    world.git(
      shop.path,
      "commit-tree",
      "-p",
      "HEAD",
      "-m",
      "Unlanded",
      world.git(shop.path, "hash-object", "-t", "tree", "-w", "/dev/null"),
    ),
  );
  shop.push({ "open.txt": "" }, "open");
  await shop.work("backport", { "a.txt": "a" }, "--into", "release");
  await world.ok(shop.path, "land", "backport");
  await world.ok(shop.path, "finish", "backport");
  const { branch, path, head } = await server.work("fix", { "b.txt": "b" });
  await server.land("fix");
  expect(await refused(branch)).toBe("branch_in_use");
  world.git(path, "push", "-q", "origin", branch);
  world.git(shop.canonical, "symbolic-ref", "HEAD", "refs/heads/trunk");
  world.git(shop.canonical, "symbolic-ref", "refs/heads/master", "refs/heads/main");

  for (const name of ["main", "MAIN", "trunk", "release"]) expect(await refused(name)).toBe("target_branch");
  for (const name of ["open", "ahead"]) expect(await refused(name)).toBe("not_landed");
  for (const name of ["--all", "old:main", "*"]) expect(await refused(name)).toBe("bad_branch");
  expect(await refused("refs/heads/main")).toBe("unknown_branch");
  expect(await refused("master")).toBe("branch_alias");
  expect(await server.ok("branch_delete", { branch: "old" })).toEqual({ branch: "old", canonical: base, rig: base });
  expect(await server.ok("branch_delete", { branch })).toEqual({ branch, canonical: head, rig: null });
  const branches = (folder) =>
    world.git(folder, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n");
  expect(branches(shop.canonical)).toEqual(["ahead", "main", "master", "open", "release", "trunk"]);
  expect(branches(shop.path)).toEqual(["ahead", "main", branch]);
});
