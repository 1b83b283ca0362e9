// Each scenario sets a world up and gives a round: one operation under a kill, the next command, and what must hold.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bind } from "../src/rigs/binding.ts";
import { rigByName } from "../src/store/repositories/rigs.ts";
import { fillSpares } from "../src/workspaces/spares/spares.ts";
import { sampleApp } from "../test/apps.ts";
import { cached } from "../test/caches.ts";
import { createWorld, PROJECT } from "../test/world.ts";

const read = (...path) => readFileSync(join(...path), "utf8");

async function starting({ world, underKill }, hasSpare) {
  world.settings(`[workspaces]\nspares = ${hasSpare ? 1 : 0}`);
  const shop = await world.rig();
  const host = world.host();
  return async (item) => {
    if (hasSpare) await fillSpares(await bind(host, rigByName(host, "shop")));
    await underKill(() => world.run(shop.path, ["start", item]));
    const readme = join(world.home, "workspaces/shop", item, "README.md");
    const isEdited = hasSpare && existsSync(readme);
    if (isEdited) writeFileSync(readme, "mine");
    const { path } = await world.ok(shop.path, "start", item);
    expect(join(path, "README.md")).toBe(readme);
    expect(world.git(path, "status", "-sb")).toBe(`## slipway/${item}${isEdited ? "\n M README.md" : ""}`);
    expect(world.git(shop.path, "branch", "--list", `slipway/${item}-*`)).toBe("");
  };
}

/** `verb` is killed, on the way out and back of a workspace with a commit, a staged file and an untracked one. */
async function keeping({ world, underKill }, verb) {
  world.settings("[workspaces]\nspares = 0");
  const shop = await world.rig();
  return async (item) => {
    const { path, head } = await shop.work(item, { "a.txt": item });
    world.write(path, { "staged.txt": item, "notes.txt": item });
    world.git(path, "add", "staged.txt");
    const [finish, restore] = [
      ["finish", item, "--force"],
      ["restore", item],
    ];
    // A command that was killed after its last write has left nothing to do.
    async function carryOut(args, whenDone) {
      if (args[0] === verb) await underKill(() => world.run(shop.path, args));
      expect([undefined, whenDone]).toContain((await world.json(shop.path, ...args)).error?.code);
    }
    await carryOut(finish, "unknown_item");
    expect([existsSync(path), world.git(shop.path, "branch", "--list", `slipway/${item}`)]).toEqual([false, ""]);
    await carryOut(restore, "workspace_exists");
    expect(world.git(path, "status", "-sb")).toBe(`## slipway/${item}\nA  staged.txt\n?? notes.txt`);
    expect([world.git(path, "rev-parse", "HEAD"), read(path, "notes.txt")]).toEqual([head, item]);
    expect(world.git(shop.path, "for-each-ref", "refs/slipway/kept")).toBe("");
  };
}

/** Every landing has a new cache key, so it saves a cache. The check fails on one that is not whole. */
async function landing({ world, underKill }) {
  world.settings("[workspaces]\nspares = 0");
  const install = "rm -rf deps; mkdir deps; cp lock deps/a; cp lock deps/b";
  const files = { "slipway.toml": cached("cmp lock deps/a && cmp lock deps/b", { install }) };
  const shop = await world.rig("shop", { ...files, lock: "", ".gitignore": "deps\n" });
  let generation = 0;
  return async (item) => {
    const { head } = await shop.work(item, { lock: item });
    await underKill(() => world.run(shop.path, ["land", item]));
    const landed = await world.ok(shop.path, "land", item);
    expect(landed).toMatchObject({ state: "landed", head, commit: shop.tip(), generation: ++generation });
    expect(world.git(shop.canonical, "rev-list", "--count", "--first-parent", "main")).toBe(String(generation + 1));
    expect(landed.id).toBe(generation);
    expect(world.git(shop.path, "status", "-sb")).toBe("## main...origin/main");
    const saved = readdirSync(join(world.home, "caches"), { recursive: true }).filter((name) =>
      /\/saved\/.*\/deps$/.test(name),
    );
    const contents = saved.map((deps) => ["a", "b"].map((name) => read(world.home, "caches", deps, name)).join());
    expect(contents).toContain(`${item},${item}`);
  };
}

async function seeding({ world, underKill }) {
  world.settings("[workspaces]\nspares = 0");
  return async (slug) => {
    const create = ["project", "create", slug, "--slug", slug];
    await underKill(() => world.run(world.root, create));
    const again = await world.json(world.root, ...create);
    expect([undefined, "slug_taken"]).toContain(again.error?.code);
    const { canonical } = again.data ?? (await world.ok(world.root, "project", "provision", slug));
    expect(world.git(canonical.url, "rev-list", "--all")).toBe(canonical.commit);
    expect(await world.ok(world.root, "rig", "verify", slug)).toMatchObject({ ok: true });
    for (const folder of ["rigs", "canonicals"])
      expect(readdirSync(join(world.home, folder)).filter((name) => name.startsWith(slug))).toHaveLength(1);
  };
}

/** A rollback is a landing with no checks, and its release has no bundle to reuse: it builds and smoke-tests one. */
async function releasing({ world, underKill }) {
  world.settings("[workspaces]\nspares = 0");
  const { id, canonical } = await world.ok(world.root, "project", "create", "Book", "--slug", "book");
  const book = (...args) => world.json(world.root, "--rig", "book", ...args);
  for (const [item, files] of Object.entries({ app: sampleApp(), more: { "notes.md": "More\n" } })) {
    world.commit((await book("start", item)).data.path, files);
    expect((await book("land", item)).exit).toBe(0);
  }
  await book("project", "deploy");
  let generation = 2;
  return async () => {
    rmSync(join(world.home, "projects", id, "evidence"), { recursive: true, force: true });
    const rollBack = ["--rig", "book", "project", "rollback", "--to", "1", "--expect", generation];
    await underKill(() => world.run(world.root, rollBack));
    expect([undefined, "generation_conflict"]).toContain((await world.json(world.root, ...rollBack)).error?.code);
    const { app } = (await book("project", "deploy")).data;
    expect(app).toMatchObject({ generation: ++generation, bundle: expect.any(String) });
    expect(app.releases.filter((release) => release.generation === generation)).toMatchObject([{ status: "deployed" }]);
    expect(world.git(canonical.url, "rev-list", "--count", "--first-parent", "main")).toBe(String(generation + 1));
  };
}

/** Who is killed, and in what. */
export const SCENARIOS = {
  start: ["command", (stage) => starting(stage, false)],
  "start from a spare": ["command", (stage) => starting(stage, true)],
  finish: ["command", (stage) => keeping(stage, "finish")],
  restore: ["command", (stage) => keeping(stage, "restore")],
  land: ["command", landing],
  "landing and cache save": ["runner", landing],
  seeding: ["command", seeding],
  rollback: ["command", releasing],
  release: ["runner", releasing],
};

/** Gives a function that plays one round with a kill after step `at`, and gives that step, if there were so many. */
export async function stageKills(name) {
  const [victim, setUp] = SCENARIOS[name];
  const world = createWorld();
  const plan = join(world.root, "kill-plan");
  const preload = JSON.stringify(join(PROJECT, "soak/kill-at-step.cjs"));
  Object.assign(world.env, { KILL_PLAN: plan, NODE_OPTIONS: `--require ${preload}` });
  const state = { round: 0, victim, at: 0 };
  async function underKill(operation) {
    writeFileSync(`${plan}.draft`, JSON.stringify(state));
    renameSync(`${plan}.draft`, plan);
    await operation();
    rmSync(plan, { force: true });
  }
  const round = await setUp({ world, underKill });
  return async (at) => {
    Object.assign(state, { round: state.round + 1, at });
    const killed = () => (existsSync(`${plan}.killed`) ? read(`${plan}.killed`) : undefined);
    rmSync(`${plan}.killed`, { force: true });
    await round(`round-${state.round}x`).catch((error) => {
      error.message = `${name}, killed at step ${at} (${killed()}): ${error.message}`;
      throw error;
    });
    return killed();
  };
}
