import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { createImages, IMAGE } from "../../../../test/container-image.ts";
import { createCourt } from "../../../../test/executor-harness.ts";
import { check } from "../../../../test/trials.ts";
import { createWorld, policy } from "../../../../test/world.ts";
import { findProgram } from "../../../host/processes/subprocess.ts";
import { bindRegistered } from "../../../rigs/bind-registered.ts";
import { loadSettings } from "../../../settings/settings.ts";
import { BUILT_IN, extend } from "../../policy/built-in.ts";
import { parsePolicy } from "../../policy/policy.ts";
import { chooseExecutor } from "../choose.ts";
import { executorFor } from "../for-policy.ts";
import { homeLabel } from "./sweep.ts";

let images = {};
beforeAll(() => {
  images = createImages();
  return images.remove;
});

const CONTAINER = '[runs]\nexecutor = "container"\n';
const court = (image, options) =>
  createCourt(
    { name: "container", preamble: `image = "${image}"`, setUp: (world) => Object.assign(world.env, images.variables) },
    options,
  );
const findings = async (world) =>
  Object.fromEntries(
    JSON.parse((await world.run(world.root, ["--json", "doctor"])).stdout).data.checks.map((each) => [each.name, each]),
  );

test("an image is met or refused, a landing names it, and only this home's orphans are removed", async () => {
  const world = createWorld();
  Object.assign(world.env, images.variables);
  world.settings(CONTAINER);
  const shop = await world.rig("shop");
  const text = (image) =>
    `image = "${image}"\n[toolchain]\nrun = "pwd > .where"\n${policy('test "$(pwd) $(id -un)" = "/slipway/place slipway"')}`;
  const { path } = await shop.work("image", { "slipway.toml": text("localhost/absent:1"), ".gitignore": ".where" });
  const refusal = async () => {
    const { exit, stdout, stderr } = await world.run(path, ["land"]);
    return `${exit} ${stdout}${stderr}`;
  };
  expect(await refusal()).toMatch(/^4 .*podman pull localhost\/absent:1/s);
  world.commit(path, { "slipway.toml": text(IMAGE) });
  expect(await refusal()).toMatch(/^4 .*new policy can run here.*the policy names no image.*Add `--adopt-policy`/s);

  const ended = spawnSync("true").pid;
  const label = homeLabel(world.host());
  const kept = [`slipway-${ended}-aa`, `slipway-${process.pid}-bb`];
  for (const [name, home] of [
    [kept[0], "slipway.home=other"],
    [kept[1], label],
    [`slipway-${ended}-cc`, label],
  ]) {
    images.podman("create", "--network=none", "--name", name, "--label", home, IMAGE, "sh");
  }
  await world.ok(world.root, "stop");
  await world.ok(path, "land", "--adopt-policy");
  expect(world.git(shop.canonical, "log", "-1")).toContain(`Executor: container (podman, image ${IMAGE} `);
  expect(images.containers().sort()).toEqual(kept.sort());
  images.podman("rm", ...kept);

  const next = await world.ok(shop.path, "start", "next", "--setup");
  expect(readFileSync(join(next.path, ".where"), "utf8")).toBe(`${next.path}\n`);
  expect(statSync(join(next.path, ".where")).uid).toBe(process.getuid());
  const [binding, settings] = [await bindRegistered(world.host(), 1), await loadSettings(world.host())];
  const forAgent = await chooseExecutor(binding, settings, { read: [], env: {} });
  const forProject = await executorFor(await chooseExecutor(binding, settings), BUILT_IN);
  expect([forAgent.name, forProject.name]).toEqual(["sandbox", "sandbox"]);
  expect(() => extend({ ...BUILT_IN, toolchain: undefined, image: IMAGE })).toThrow("cannot have an image");
  world.settings("");
  expect((await world.json(shop.path, "start", "next", "--setup")).error.code).toBe("image_not_enforceable");
  for (const name of ["--privileged", "a b", "$(id)", ""]) {
    await expect(parsePolicy(text(name))).rejects.toThrow("must be the name of an image");
  }
});

test("a rebuilt image shares no verdict and no cache with the old one, and a grant uncovers nothing", async () => {
  const name = "localhost/moving:1";
  images.podman("tag", IMAGE, name);
  const { world, shop, trial, candidate, land } = await court(name);
  world.write(world.root, { 'a:b, "c"/shown': "shown\n", "user/.cache/data": "data\n" });
  world.settings(`${CONTAINER}[sandbox]\nread = ["${world.root}", '${world.root}/a:b, "c"', "~/.cache"]`);
  const look = `cd ${world.root}; cat a:*/shown user/.cache/data; ls -d user/.gitconfig slipway/* shop/.git 2>/dev/null; test ! -w .`;
  const source = `${policy(`mkdir -p deps; touch deps/$EDITION; ls deps; ${look}`, "reads_base = false\n")}[[checkout.cache]]\nkey = ["README.md"]\npaths = ["deps"]`;
  const commit = candidate({ a: "" });
  expect((await trial(source, { commit })).output).toBe("1\nshown\ndata\n");
  await land(commit);
  expect((await trial(source)).runs).toMatchObject([{ verdict: "reused" }]);
  images.build(name, "2");
  expect(await trial(source, { commit: shop.tip() })).toMatchObject({ hits: ["miss"], output: "2\nshown\ndata\n" });
});

test("in a graph, each check sees the files of what it needs and no others", async () => {
  const { trial } = await court(IMAGE, { files: { "parts/a": "", "parts/b": "" } });
  const { outcome, printed } = await trial(
    [
      '[toolchain]\nrun = "touch tool.made"\n',
      check("build", "touch build.made", { needs: [] }),
      check("lint", "echo *.made", { needs: [] }),
      check("test", 'echo "$SLIPWAY_EACH" *.made', { needs: ["build"], each: "parts/*" }),
    ].join(""),
  );
  expect(outcome).toEqual({ kind: "passed" });
  expect(printed).toMatchObject({
    lint: "tool.made\n",
    "test:parts/a": "parts/a build.made tool.made\n",
    "test:parts/b": "parts/b build.made tool.made\n",
  });
});

test("a step that hits a limit says so, and a limit that cannot be enforced is refused", async () => {
  const settings = { container: { memory: "64 MB", processes: 20 } };
  const { world, trial } = await court(IMAGE, { settings });
  const summary = async (...step) => (await trial(policy(...step))).outcome.summary;
  const forks = `for n in ${"n ".repeat(40)}; do sleep 20 & done`;
  expect(await summary("head -c 200000000 /dev/zero | tail -n 1 >/dev/null")).toMatch(
    /hit the memory limit of 64 MB .* status 137/,
  );
  expect(await summary(`(${forks}); exec sleep 20`, 'timeout = "3s"')).toMatch(
    /hit the limit of 20 processes .* timed out/,
  );
  expect(await summary("exit 125")).toMatch(/^`exit 125` exited with status 125\./);
  expect(images.containers()).toEqual([]);

  // A stand-in for Docker's command: it has Docker's `info`, and hands the rest to Podman.
  const info = JSON.stringify({ MemoryLimit: false, PidsLimit: true, SecurityOptions: [] });
  const docker = join(world.root, "bin/docker");
  const podman = findProgram("podman", world.env.PATH);
  world.write(world.root, { "bin/docker": `#!/bin/sh\n[ "$1" = info ] && exec echo '${info}'\nexec ${podman} "$@"\n` });
  chmodSync(docker, 0o755);
  world.env.PATH = `${join(world.root, "bin")}:${world.env.PATH}`;
  await world.ok(world.root, "rig", "sync", "shop");
  expect(readFileSync(join(world.home, "environments/1.json"), "utf8")).toContain(`"path":"${world.root}/bin:`);
  world.settings(`${CONTAINER}[container]\nengine = "docker"\nmemory = "1 GB"`);
  await expect(trial(policy())).rejects.toMatchObject({ code: "limit_not_enforceable" });
  expect((await findings(world)).container).toMatchObject({
    ok: false,
    message: expect.stringContaining("cannot limit memory"),
  });
  world.settings(`${CONTAINER}[container]\nengine = "docker"\nprocesses = 20`);
  expect(await summary(forks)).toMatch(/hit the limit of 20 processes .* exited/);
  expect(await findings(world)).toMatchObject({
    container: { ok: true, message: `${docker} works; each step gets 20 processes` },
    "image shop": { ok: true, message: expect.stringContaining(IMAGE) },
  });
});
