import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hook } from "../../../test/gates.ts";
import { giteaRig } from "../../../test/gitea.ts";
import { serve } from "../../../test/server.ts";
import { createTrials } from "../../../test/trials.ts";
import { createWorld, ENTRY, policy } from "../../../test/world.ts";
import { createHost } from "../../host/host.ts";
import { bind } from "../../rigs/binding.ts";
import { allRigs } from "../../store/repositories/rigs.ts";
import { leasePlace } from "../places/places.ts";
import { publishCandidate, sweepCandidates, withdrawCandidate } from "./candidates.ts";
import { fetchCandidate } from "./worker-rig.ts";

const refsOf = (world, folder) => world.git(folder, "for-each-ref", "--format=%(refname)", "refs/slipway/candidates");
const workerIn = (world, env = {}) =>
  createHost({ env: { ...world.env, SLIPWAY_HOME: join(world.root, "worker"), ...env }, entry: ENTRY });

function publish(world, binding, commit) {
  const [tree, base] = world.git(binding.rig.path, "rev-parse", `${commit}^{tree}`, "main").split("\n");
  return publishCandidate({ binding, commit, tree, base, target: "main" });
}

test("a worker with an empty home fetches a candidate, proves its tree, and shares no rig with a runner", async () => {
  const { world, rig, host, candidate, binding } = await createTrials();
  const runner = await binding();
  const [first, second] = await Promise.all(
    ["a", "b"].map((name) => publish(world, runner, candidate({ [name]: "" }))),
  );
  const worker = workerIn(world);
  const [one, two] = await Promise.all([fetchCandidate(worker, first), fetchCandidate(worker, second)]);
  expect(two.rig).toEqual(one.rig);
  expect(world.git(one.rig.path, "ls-tree", "--name-only", second.tree)).toBe("README.md\nb");

  for (const wrong of [{ tree: second.tree }, { ref: second.ref }, { base: "1".repeat(40) }])
    await expect(fetchCandidate(worker, { ...first, ...wrong })).rejects.toMatchObject({ code: "wrong_tree" });
  await expect(fetchCandidate(worker, { ...first, ref: "refs/heads/*" })).rejects.toMatchObject({ exit: 2 });
  await expect(fetchCandidate(worker, { ...first, url: join(world.root, "gone") })).rejects.toThrow("does not have");

  rmSync(one.rig.path, { recursive: true });
  const sources = { "submodule.lib.url": "https://git.example.test/lib", "core.pager": "less" };
  const { config } = await fetchCandidate(worker, { ...first, sources });
  expect([config.has("submodule.lib.url"), config.has("core.pager")]).toEqual([true, false]);
  expect((await fetchCandidate(worker, first)).config.has("submodule.lib.url")).toBe(false);

  expect((await fetchCandidate(host, first)).rig.path).toBe(join(world.home, "worker/rigs/shop"));
  expect(allRigs(host)).toEqual([runner.rig]);
  await Promise.all([first, second].map((request) => withdrawCandidate(runner, request)));
  expect(refsOf(world, rig.canonical)).toBe("");
});

test("a refusing canonical is explained, and only this home's unused refs are swept", async () => {
  const { world, rig, host, candidate, binding } = await createTrials();
  const [runner, commit] = [await binding(), candidate({ a: "" })];
  const foreign = "refs/slipway/candidates/of-another-runner";
  world.git(rig.canonical, "update-ref", foreign, "main");
  const [stuck, running] = [await publish(world, runner, commit), await publish(world, runner, commit)];

  hook(world, rig.canonical, "pre-receive", "echo only branches here; exit 1");
  await expect(publish(world, runner, commit)).rejects.toMatchObject({
    code: "candidate_refused",
    message: expect.stringContaining("only branches here"),
    hint: expect.stringContaining("refs/slipway/candidates/*"),
  });
  await withdrawCandidate(runner, stuck);
  expect(refsOf(world, rig.canonical)).toContain(stuck.ref);

  hook(world, rig.canonical, "pre-receive", "exit 0");
  await sweepCandidates(host);
  expect(refsOf(world, rig.canonical)).toBe(`${running.ref}\n${foreign}`);
  // To a new runner, this process is one that crashed.
  await world.ok(rig.path, "warm");
  await expect.poll(() => refsOf(world, rig.canonical)).toBe(foreign);
});

test("on a forge, a worker needs only to read, and a runner that may not write is told so", async () => {
  const [world, machine] = [createWorld(), createWorld()];
  const shop = await giteaRig(world);
  const runner = await bind(world.host(), allRigs(world.host())[0]);
  const { head } = await shop.work("a", { a: "" });
  const request = await publish(world, runner, head);
  await expect(fetchCandidate(machine.host(), request)).rejects.toMatchObject({ code: "canonical_unreachable" });

  await shop.api("PUT", "collaborators/reviewer", { permission: "read" });
  machine.settings(`[[forge]]\nkind = "gitea"\nurl = "${shop.url}"`);
  machine.env.GITEA_TOKEN = shop.tokens.reviewer;
  const { rig } = await fetchCandidate(machine.host(), request);
  expect(machine.git(rig.path, "ls-tree", "--name-only", head, "a")).toBe("a");
  await withdrawCandidate(runner, request);
  expect(shop.tip(request.ref)).toBe("");

  await shop.api("PUT", "collaborators/gate", { permission: "read" });
  await expect(publish(world, runner, head)).rejects.toMatchObject({ code: "candidate_refused" });
});

test("serve offers a hosted canonical with its LFS objects, to a token that can do nothing else", async () => {
  const world = createWorld();
  const shop = join(world.root, "shop");
  world.git(world.root, "init", "-q", shop);
  world.git(shop, "lfs", "install", "--local");
  world.commit(shop, { "slipway.toml": policy(), ".gitattributes": "*.bin filter=lfs -text\n" });
  await world.ok(shop, "rig", "add", shop, "--host");
  const runner = await bind(world.host(), allRigs(world.host())[0]);
  world.git(shop, "checkout", "-q", "--detach");
  const files = { "large.bin": randomBytes(300_000), noise: randomBytes(3_000_000) };
  const request = await publish(world, runner, world.commit(shop, files));
  // The server's runner would sweep a ref that it finds noted.
  rmSync(join(world.home, "candidates"), { recursive: true });

  const server = await serve(world);
  const file = join(world.home, "fetch-token");
  const token = readFileSync(file, "utf8").trim();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  world.write(world.root, {
    "worker/config.toml": `[temporal]\naddress = "127.0.0.1:1"\nserve_url = "${server.url}/"`,
  });
  world.git(world.root, "config", "--global", "credential.helper", "store");
  for (const SLIPWAY_FETCH_TOKEN of [undefined, server.token]) {
    await expect(fetchCandidate(workerIn(world, { SLIPWAY_FETCH_TOKEN }), request)).rejects.toMatchObject({
      hint: expect.stringContaining("fetch-token"),
    });
  }
  const binding = await fetchCandidate(workerIn(world, { SLIPWAY_FETCH_TOKEN: `${token}\r` }), request);
  const { stage, release } = await leasePlace(binding, request.commit, false);
  for (const [name, bytes] of Object.entries(files))
    expect(readFileSync(join(stage.folder, name)).equals(bytes)).toBe(true);
  await release();
  expect(JSON.stringify(request) + readFileSync(join(binding.gitDir, "config"))).not.toContain(token);
  expect(existsSync(join(world.env.HOME, ".git-credentials"))).toBe(false);

  const pushed = await binding.git.attempt(["push", "origin", `${request.commit}:refs/heads/other`]);
  expect([pushed.status, pushed.stderr]).toEqual([128, expect.stringContaining("read-only")]);
  const old = await binding.git.run(["ls-remote", "origin"], { config: { "protocol.version": "0" } });
  expect(old).toContain(request.ref);
  const headers = { authorization: `Basic ${btoa(`worker:${token}`)}`, host: "runner.example.test:7447" };
  const status = async (path, more = {}) => (await server.send(`/git/${path}`, { headers, ...more })).status;
  const post = (body) => ({ method: "POST", body });
  expect(await status("shop.git/info/refs?service=git-upload-pack")).toBe(200);
  expect(await status("other.git/info/refs?service=git-upload-pack")).toBe(404);
  expect(await status("shop.git/config")).toBe(403);
  expect(await status("shop.git/git-receive-pack", post(""))).toBe(403);
  expect(await status("shop.git/info/lfs/objects/batch", post('{"operation":"upload","objects":[]}'))).toBe(403);
  expect(await status("shop.git/info/lfs/objects/batch", post("{"))).toBe(400);
  for (const authorization of [headers.authorization, `Bearer ${token}`])
    expect((await server.send("/v1/rigs", { headers: { authorization } })).status).toBe(401);
  const same = await world.run(world.root, ["serve", "--port", "0"], { env: { SLIPWAY_TOKEN: token } });
  expect([same.exit, same.stderr]).toEqual([2, expect.stringContaining("SLIPWAY_FETCH_TOKEN")]);
});
