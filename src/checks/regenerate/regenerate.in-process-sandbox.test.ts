import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reaches, signals } from "../../../test/gates.ts";
import { createWorld, policy } from "../../../test/world.ts";

const rule = (run: string, paths = ["lock"], more = "") =>
  `[[regenerate]]\npaths = ${JSON.stringify(paths)}\nrun = ${JSON.stringify(run)}\n${more}\n`;

/** A package manager in a line: it keeps each pin that is still wanted, and gives any other package the release 2.0. */
const RESOLVE = `for name in $(ls deps); do grep "^$name " lock || echo "$name 2.0"; done > "$TMPDIR/lock" && cp "$TMPDIR/lock" lock`;
const IN_STEP = `[ "$(cut -d' ' -f1 lock)" = "$(ls deps)" ]`;
const adding = (...names: string[]) => ({
  ...Object.fromEntries(names.map((name) => [`deps/${name}`, name])),
  lock: `a 1.0\n${names.map((name) => `${name} 2.0\n`).join("")}`,
});

async function shopWith(world, rules: string, files = {}) {
  const shop = await world.rig("shop", {
    "slipway.toml": policy(IN_STEP, rules),
    ...adding(),
    "deps/a": "a",
    ...files,
  });
  return { ...shop, show: (file = "lock") => world.git(shop.canonical, "show", `main:${file}`) };
}

test("three items that each add a package with npm land unedited, and `npm ci` accepts the result", async () => {
  const world = createWorld();
  const npm = "npm install --package-lock-only --offline --no-audit --no-update-notifier";
  const packages = ["left", "mid", "right"].map((name) => [
    `vendor/${name}/package.json`,
    JSON.stringify({ name, version: "1.0.0" }),
  ]);
  const shop = await world.rig("shop", {
    "slipway.toml": policy("npm ci --offline --no-audit --no-update-notifier", rule(npm, ["package-lock.json"])),
    "package.json": '{\n\t"name": "shop"\n}\n',
    ...Object.fromEntries(packages),
  });
  await world.ok(shop.path, "pause");
  const ids = [];
  for (const name of ["right", "left", "mid"]) {
    const { path } = await world.ok(shop.path, "start", name);
    execFileSync("sh", ["-c", `${npm} ./vendor/${name}`], { cwd: path, env: world.env });
    world.commit(path, {}, `Add ${name}`);
    ids.push((await world.ok(path, "land", "--no-wait")).id);
  }
  const alone = { conflicts: [], overlaps: [] };
  expect((await world.ok(shop.path, "list")).workspaces).toMatchObject([alone, alone, alone]);
  await world.ok(shop.path, "resume");
  const ends = [];
  for (const id of ids) ends.push(await world.ok(shop.path, "wait", id));
  expect(ends.map(({ regenerated }) => regenerated)).toEqual([[], ["package-lock.json"], ["package-lock.json"]]);
  const dependencies = { left: "file:vendor/left", mid: "file:vendor/mid", right: "file:vendor/right" };
  const show = (file: string) => world.git(shop.canonical, "show", `main:${file}`);
  expect(show("package.json")).toBe(JSON.stringify({ name: "shop", dependencies }, null, "\t"));
  expect(JSON.parse(show("package-lock.json")).packages[""].dependencies).toEqual(dependencies);
  const tree = world.git(shop.canonical, "rev-parse", "main^{tree}");
  expect(world.git(shop.canonical, "log", "-1", "--format=%B", "main")).toContain(
    `Slipway-Regenerated: package-lock.json\nSlipway-Tested-Tree: ${tree}`,
  );
});

test.each(["merge", "squash", "rebase"])("with %s, work goes on after a regenerated landing", async (style) => {
  const world = createWorld();
  const shop = await shopWith(world, `${rule(RESOLVE)}[landing]\nstyle = "${style}"\n`);
  const lower = await shop.work("lower", adding("c"));
  world.commit(lower.path, { "uses-c": "" }, "Use c");
  const upper = await shop.work("upper", adding("c", "d"), "--from", "lower");
  shop.push(adding("b"));
  expect((await world.ok(shop.path, "list")).workspaces).toMatchObject([{ conflicts: [] }, { conflicts: [] }]);
  expect(await world.ok(upper.path, "update")).toMatchObject({ outcome: "merged", regenerated: ["lock"] });
  expect(readFileSync(join(upper.path, "lock"), "utf8")).toBe(adding("b", "c", "d").lock);
  expect(world.git(upper.path, "status", "--porcelain")).toBe("");

  const landed = await world.ok(lower.path, "land");
  expect([landed.regenerated, shop.show()]).toEqual([["lock"], "a 1.0\nb 2.0\nc 2.0"]);
  if (style === "rebase") {
    expect(world.git(shop.canonical, "log", "-2", "--format=%s", "main")).toBe("Use c\nChange deps/c, lock");
    expect(world.git(shop.canonical, "show", "main~:lock")).toBe(shop.show());
  }
  await world.ok(upper.path, "land");
  expect((await world.ok(lower.path, "land")).id).toBe(landed.id);
  await world.ok(shop.path, "finish", "upper");
  // A new version of the landed work takes its package out again.
  world.git(lower.path, "reset", "-q", "--soft", "HEAD~2");
  world.commit(lower.path, { ...adding("e"), "deps/c": null });
  await world.ok(lower.path, "land", "--again");
  expect(shop.show()).toBe("a 1.0\nb 2.0\nd 2.0\ne 2.0");
  expect(await world.ok(lower.path, "update")).toMatchObject({ outcome: "merged", regenerated: [] });
  expect(world.git(lower.path, "rev-parse", "HEAD")).toBe(shop.tip());
  await world.ok(shop.path, "finish", "lower");
});

test("reverted work lands again, with its later commits, over a lock file that has moved on", async () => {
  const world = createWorld();
  const shop = await shopWith(world, rule(RESOLVE));
  const item = await shop.work("item", adding("c"));
  await world.ok(item.path, "land");
  await world.ok(item.path, "update");
  world.commit(item.path, { later: "" });
  world.git(shop.path, "revert", "--no-edit", "-m1", "HEAD");
  world.commit(shop.path, adding("b"));
  world.git(shop.path, "push", "-q");
  expect((await world.ok(item.path, "land", "--again")).regenerated).toEqual(["lock"]);
  expect([shop.show(), shop.show("later")]).toEqual(["a 1.0\nb 2.0\nc 2.0", ""]);
});

test("a rule that fails, strays or drops work gives a conflict, and a fault of the host gives no verdict", async () => {
  const world = createWorld();
  const shop = await shopWith(
    world,
    rule(`[ ! -e does ] || . ./does; ${RESOLVE}`, ["lock", "made/**"], "network = true"),
  );
  const item = await shop.work("item", adding("c"));
  const upgrade = await shop.work("upgrade", { lock: "a 1.1\n", fix: "" });
  shop.push(adding("b"));
  const landWith = (files: object) => {
    world.commit(item.path, files);
    return world.json(item.path, "land");
  };
  const conflict = (words: string) => ({
    exit: 3,
    data: { state: "conflict", failure: { paths: ["lock"], summary: expect.stringContaining(words) } },
  });
  expect(await world.json(upgrade.path, "land")).toMatchObject(conflict("only in lock, such as an upgrade: a 1.1"));
  expect(await landWith({ does: "echo x >> README.md" })).toMatchObject(conflict("(README.md) outside its `paths`"));
  const noVerdict = (code: string) => ({ exit: 4, data: { state: "error", failure: { code } } });
  expect(await landWith({ does: "kill -9 $$" })).toMatchObject(noVerdict("run_killed"));
  expect(await landWith({ does: "echo EAI_AGAIN; exit 1" })).toMatchObject(noVerdict("regenerate_offline"));
  // The work's own rule is not the one that runs.
  const mine = { "slipway.toml": policy(IN_STEP, rule(RESOLVE)), does: "echo no such package; exit 1" };
  expect(await landWith(mine)).toMatchObject(conflict("no such package"));
  expect(await world.json(item.path, "update")).toMatchObject({
    exit: 3,
    data: { paths: ["lock"], failure: expect.stringContaining("no such package") },
  });
  expect(readFileSync(join(item.path, "lock"), "utf8")).toMatch(/<<<<<<<.*\nc 2.0\n=======\nb 2.0/);
  world.git(item.path, "merge", "--abort");

  world.commit(item.path, { does: "git diff --quiet HEAD && mkdir made && touch made/new stray" });
  expect((await world.ok(item.path, "check")).regenerated).toEqual(["lock", "made/new"]);
  await world.ok(item.path, "land");
  expect(world.git(shop.canonical, "ls-tree", "-r", "--name-only", "main", "made", "stray")).toBe("made/new");
});

test("a file whose lines merge is rebuilt from that merge, and is left unmerged if that fails", async () => {
  const world = createWorld();
  const pins = (first: string, last: string) => ({ lock: `a ${first}\nb 1.0\nc 1.0\nd ${last}\n` });
  const files = { ...pins("1.0", "1.0"), "deps/b": "b", "deps/c": "c", "deps/d": "d" };
  const shop = await shopWith(world, rule(`[ ! -e broken ] && ${RESOLVE}`), files);
  const item = await shop.work("item", { ...pins("1.1", "1.0"), broken: "" });
  shop.push(pins("1.0", "1.1"));
  expect((await world.json(item.path, "update")).data.paths).toEqual(["lock"]);
  expect(world.git(item.path, "status", "--porcelain")).toBe("AA lock");
  world.git(item.path, "merge", "--abort");
  world.commit(item.path, { broken: null });
  expect((await world.ok(item.path, "land")).regenerated).toEqual(["lock"]);
  expect(`${shop.show()}\n`).toBe(pins("1.1", "1.1").lock);
});

test("work is not called landed when a rule left it out, or when its upgrade was undone since", async () => {
  const world = createWorld();
  const pins = (first: string, last: string) => ({ lock: `a ${first}\nb 1.0\nc 1.0\nd ${last}\n` });
  const files = { ...pins("1.0", "1.0"), "deps/b": "b", "deps/c": "c", "deps/d": "d", "sub/lock": "" };
  const shop = await shopWith(world, rule(RESOLVE, ["lock", "sub/lock"]), files);
  const nested = await shop.work("nested", { "sub/lock": "x 1.0\n", "sub/uses-x": "" });
  const upgrade = await shop.work("upgrade", pins("1.1", "1.0"));
  shop.push({ ...pins("1.0", "1.1"), "sub/lock": "y 1.0\n" });
  expect((await world.json(nested.path, "land")).data).toMatchObject({
    state: "conflict",
    failure: { summary: expect.stringContaining("only in sub/lock") },
  });
  expect((await world.ok(upgrade.path, "land")).regenerated).toEqual(["lock"]);
  shop.push(pins("1.0", "1.2"));
  expect(JSON.stringify(await world.json(upgrade.path, "land"))).toContain("work_undone");
});

test("other work lands while a rule runs, and `withdraw` and `stop` end the run", async () => {
  const world = createWorld();
  const outside = signals(world, "[runs]\nmax = 1\n");
  const shop = await shopWith(world, rule(`${outside.waitFor("go")}; ${RESOLVE}`));
  const [slow, quick] = [await shop.work("slow", adding("c")), await shop.work("quick", { note: "" })];
  shop.push(adding("b"));
  const runs = () => readdirSync(world.host().paths.scratch).filter((name) => name.startsWith("regenerate"));
  async function begin(): Promise<number> {
    const { id } = await world.ok(slow.path, "land", "--no-wait");
    await reaches(world, shop, id, { state: "queued", waiting: { code: "regenerate", paths: ["lock"] } });
    await expect.poll(runs).toHaveLength(1);
    return id;
  }
  await world.ok(shop.path, "withdraw", await begin());
  await expect.poll(runs).toEqual([]);
  await begin();
  await world.ok(shop.path, "stop");
  expect(runs()).toEqual([]);

  const id = await begin();
  const started = runs();
  await world.ok(quick.path, "land");
  expect(runs()).toEqual(started);
  outside.raise("go");
  expect((await world.ok(shop.path, "wait", id)).regenerated).toEqual(["lock"]);
  expect([shop.show(), shop.show("note")]).toEqual(["a 1.0\nb 2.0\nc 2.0", ""]);
});

test("what a rule made behind work that then fails does not land", async () => {
  const world = createWorld();
  const outside = signals(world, "[runs]\nmax = 2\n");
  const check = `[ ! -e deps/bad ] || { [ -e deps/c ] || { ${outside.waitFor("go")}; }; exit 1; }`;
  const shop = await shopWith(world, "", { "slipway.toml": policy(check, rule(RESOLVE)) });
  const items = [await shop.work("bad", { "deps/bad": "" }), await shop.work("good", adding("c"))];
  shop.push(adding("b"));
  const ids = [];
  for (const { path } of items) ids.push((await world.ok(path, "land", "--no-wait")).id);
  await reaches(world, shop, ids[1], { regenerated: ["lock"] });
  outside.raise("go");
  await world.ok(shop.path, "wait", ids[1]);
  expect(shop.show()).toBe("a 1.0\nb 2.0\nc 2.0");
});

test("a regenerated batch lands as a line, past another lane, and under the open executor", async () => {
  const world = createWorld();
  const outside = signals(world, '[runs]\nmax = 6\nexecutor = "open"\n');
  const lanes = ["one", "two", "three"].map(
    (name) => `[[check]]\nname = "${name}"\nrun = "true"\ninputs = "${name}"\nneeds = []\n`,
  );
  // A part of the batch gets no verdict.
  const check = `{ [ ! -e deps/b ] || [ -e deps/d ]; } || { ${outside.waitFor("never")}; }; ${IN_STEP}`;
  const more = `inputs = ["deps", "lock"]\n${lanes.join("")}${rule(RESOLVE)}[landing]\nstyle = "squash"\n`;
  const shop = await shopWith(world, "", { "slipway.toml": policy(check, more), one: "", two: "", three: "" });
  await world.ok(shop.path, "pause");
  const ids = [];
  for (const name of ["b", "one", "c", "d"]) {
    const { path } = await shop.work(name, name === "one" ? { one: "1" } : adding(name));
    ids.push((await world.ok(path, "land", "--no-wait")).id);
  }
  await world.ok(shop.path, "resume");
  const ends = [];
  for (const id of ids) ends.push(await world.ok(shop.path, "wait", id));
  expect(ends.map(({ regenerated }) => regenerated)).toEqual([[], [], ["lock"], ["lock"]]);
  expect(ends[0].generation).toBe(ends[3].generation);
  expect([`${shop.show()}\n`, shop.show("one")]).toEqual([adding("b", "c", "d").lock, "1"]);
});
