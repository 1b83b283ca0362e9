import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { sampleApp } from "./apps.ts";
import { createWorld, PROJECT, policy } from "./world.ts";

const run = promisify(execFile);
const QUICK = ["--prefer-offline", "--no-audit", "--no-fund"];

/** npm with the developer's own settings and cache, less what `npm test` says about this checkout. */
function npm(cwd, ...args) {
  const own = /^npm_(package|lifecycle|command|config_(local_prefix|global_prefix|prefix|allow_scripts)$)/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !own.test(name)));
  return run("npm", args, { cwd, env });
}

/** A repository with today's source. Packing the checkout itself would rebuild `dist` under the other tests. */
function copyOfSource(world) {
  const source = join(world.root, "source");
  const left = ["node_modules", "dist", ".git"];
  for (const name of readdirSync(PROJECT).filter((entry) => !left.includes(entry)))
    cpSync(join(PROJECT, name), join(source, name), { recursive: true });
  world.git(source, "init", "-q");
  world.commit(source, {}, "Source");
  return source;
}

function commandAt(world, bin) {
  return async (cwd, ...args) => {
    const { stdout, code = 0 } = await run(bin, ["--json", ...args], { cwd, env: world.env }).catch((error) => error);
    return { exit: code, ...JSON.parse(stdout) };
  };
}

async function expectMainJob(world, slipway) {
  const shop = world.repository("shop", { "slipway.toml": policy("test ! -e broken") });
  expect(await slipway(shop.path, "init", "--remote", "origin")).toMatchObject({ exit: 0 });
  for (const [item, exit, state] of [
    ["broken", 1, "failed"],
    ["sound", 0, "landed"],
  ]) {
    const { path } = (await slipway(shop.path, "start", item)).data;
    world.commit(path, { [item]: "x" });
    expect(await slipway(path, "land")).toMatchObject({ exit, data: { state } });
  }
  expect(world.git(shop.canonical, "ls-tree", "--name-only", "main")).toBe("README.md\nslipway.toml\nsound");
  expect(await slipway(shop.path, "finish", "sound")).toMatchObject({ exit: 0 });
}

/** The script of the library's page, which lands a change in the rig "shop". */
const EXAMPLE = /```js\n(.*?)```/s.exec(readFileSync(join(PROJECT, "docs/library.md"), "utf8"))[1];

/** A project's built-in checks and its release run on the packages that were installed with Slipway. */
const PROJECT_SCRIPT = `const { cpSync } = require("node:fs");
require("slipway").openSlipway().then(async (slipway) => {
  await slipway.createProject({ name: "Guests", slug: "guests" });
  const rig = await slipway.rig("guests");
  const { item, path } = await rig.start({ item: "first" });
  cpSync("app", path, { recursive: true });
  await rig.commit({ item, message: "Add the app" });
  const submission = await rig.land({ item });
  console.log(JSON.stringify({ submission, project: await slipway.deployProject({ project: "guests" }) }));
});`;

const TYPED_SCRIPT = `import { openSlipway, type Rig, type SlipwayError, type Submission } from "slipway";
export async function land(item: string): Promise<string | undefined> {
  const rig: Rig = await (await openSlipway({ home: "home", env: { PATH: "/bin" } })).rig("shop");
  const { path } = await rig.start({ item });
  const submission: Submission = await rig.land({ item }, { onProgress: ({ message }) => message.trim() });
  // @ts-expect-error
  await rig.land({ itme: item });
  // @ts-expect-error
  await rig.wait();
  // @ts-expect-error
  if (submission.state === "merged") return;
  return submission.failure?.hint ?? path.trim();
}
export const isUsage = ({ code }: SlipwayError) => code === "usage";
`;

/** `folder` finds the package in a node_modules, and the rig "shop" is registered. */
async function expectLibrary(world, folder) {
  const compilerOptions = { strict: true, module: "node16", types: [], noEmit: true };
  world.write(folder, {
    "land.mjs": EXAMPLE,
    "project.cjs": PROJECT_SCRIPT,
    "imports.mts": TYPED_SCRIPT,
    "requires.cts": TYPED_SCRIPT,
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["*.mts", "*.cts"] }),
  });
  world.write(join(folder, "app"), sampleApp());
  const node = (...args) => run(process.execPath, args, { cwd: folder, env: world.env });
  expect(await node("land.mjs")).toEqual({ stdout: "landed\n", stderr: "" });
  expect(world.git(join(world.root, "acme/shop.git"), "show", "main:login.txt")).toBe("fixed");
  expect(JSON.parse((await node("project.cjs")).stdout)).toMatchObject({
    submission: { state: "landed", generation: 1 },
    project: { app: { generation: 1, bundle: expect.any(String) } },
  });
  const typeCheck = await node(join(PROJECT, "node_modules/typescript/bin/tsc")).catch((error) => error);
  expect(typeCheck).toEqual({ stdout: "", stderr: "" });
}

test("a global install of the packed tarball does the main job, as a command and as a library", async () => {
  const world = createWorld();
  const source = copyOfSource(world);
  symlinkSync(join(PROJECT, "node_modules"), join(source, "node_modules"));
  const tarball = (await npm(source, "pack", "--silent", "--pack-destination", world.root)).stdout.trim();
  const prefix = join(world.root, "prefix");
  await npm(world.root, "install", "--global", "--ignore-scripts", "--prefix", prefix, ...QUICK, `./${tarball}`);

  const root = join(prefix, "lib/node_modules/slipway");
  expect(["LICENSE", "docs/cli.md", "src"].map((name) => existsSync(join(root, name)))).toEqual([true, true, false]);
  const licences = readFileSync(join(root, "dist/THIRD-PARTY-LICENSES.txt"), "utf8");
  expect(licences).toMatch(/^commander \S+ \(MIT\)\n\n.*MIT License/m);
  await expectMainJob(world, commandAt(world, join(prefix, "bin/slipway")));
  await expectLibrary(world, join(prefix, "lib/script"));
});

test("an install from a git URL does the main job, and never acts on the project that holds it", async () => {
  const world = createWorld();
  const holder = await world.rig("holder", { "package.json": "{}", ".gitignore": "node_modules\nscript\n" });
  await npm(holder.path, "install", "--no-save", ...QUICK, `git+file://${copyOfSource(world)}`);
  const slipway = commandAt(world, join(holder.path, "node_modules/.bin/slipway"));
  const state = () => [holder.tip(), world.git(holder.path, "for-each-ref"), world.git(holder.path, "status", "-s")];
  const before = state();

  const elsewhere = join(world.root, "elsewhere");
  mkdirSync(elsewhere);
  expect(await slipway(elsewhere, "start", "stray")).toMatchObject({ exit: 2, error: { code: "no_rig" } });
  expect(await slipway(elsewhere, "init")).toMatchObject({ exit: 2 });
  await expectMainJob(world, slipway);
  await expectLibrary(world, join(holder.path, "script"));
  expect(state()).toEqual(before);
}, 420_000);
