import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { giteaRepository, giteaRig } from "../../../test/gitea.ts";
import { createWorld, policy } from "../../../test/world.ts";
import { MARKER } from "./wording.ts";

const NO_BAD = policy('if [ -e bad ]; then cat bad; echo "Error: key $DEPLOY_KEY"; exit 1; fi');
const SOON = { timeout: 30_000, interval: 100 };

async function open(shop, branch, files, base = "main") {
  const head = shop.push(files, branch);
  const { number } = await shop.api("POST", "pulls", { head: branch, base, title: branch }, "author");
  return { number, head };
}

async function pushTo(shop, number, branch, files) {
  const head = shop.push(files, branch);
  await expect.poll(() => shop.tip(`refs/pull/${number}/head`), SOON).toBe(head);
  return head;
}

const statuses = async (shop, head) =>
  (await shop.api("GET", `statuses/${head}`)).sort((a, b) => a.id - b.id).map(({ status }) => status);
const comments = (shop, number) => shop.api("GET", `issues/${number}/comments`);
const pull = (shop, number) => shop.api("GET", `pulls/${number}`);

test("one card, as text and without secrets, is edited in place until the work lands", async () => {
  const world = createWorld();
  world.env.DEPLOY_KEY = "hunter2-secret";
  const shop = await giteaRig(world, { "slipway.toml": NO_BAD });
  shop.forgeSettings('[sandbox]\nenv = ["DEPLOY_KEY"]\n');
  const bad = `Error: one\n\`\`\`\nError: @reviewer <img src=x> ${shop.path}\n/close\n`;
  const { number, head } = await open(shop, "fix", { bad });
  const decoy = await shop.api("POST", `issues/${number}/comments`, { body: `${MARKER}\nmine` }, "author");
  const land = () => world.json(shop.path, "land", "--request", number);

  expect((await land()).exit).toBe(1);
  expect((await statuses(shop, head)).at(-1)).toBe("failure");
  const [, card] = await comments(shop, number);
  expect(card.body).toMatch(/failed the check "test"[\s\S]*<host>[\s\S]*key \*\*\*[\s\S]*Push a fix/);
  for (const hidden of ["hunter2", world.root]) expect(card.body).not.toContain(hidden);
  const rendered = await fetch(`${shop.url}/api/v1/repos/${shop.slug}/markdown`, {
    method: "POST",
    headers: { authorization: `token ${shop.tokens.owner}`, "content-type": "application/json" },
    body: JSON.stringify({ Text: card.body, Mode: "comment" }),
  });
  const html = await rendered.text();
  expect(html).toContain("&lt;img");
  expect(html).not.toMatch(/<img|href="[^"]*reviewer/);

  await pushTo(shop, number, "fix", { bad: "Error: two\n" });
  expect((await land()).exit).toBe(1);
  expect((await comments(shop, number))[1].body).toContain("Error: two");

  const fixed = await pushTo(shop, number, "fix", { bad: null });
  const { data, stderr } = await land();
  expect(stderr).not.toContain("behind");
  expect((await comments(shop, number)).map(({ id, body }) => [id, body])).toEqual([
    [decoy.id, decoy.body],
    [card.id, expect.stringContaining(`as ${data.commit}`)],
  ]);
  expect((await statuses(shop, fixed)).join()).toMatch(/^(pending,)?success(,success)?$/);
  expect([(await pull(shop, number)).merged, shop.tip("fix")]).toEqual([true, ""]);
});

test.each(["merge", "squash"])("a batch landed by %s reads as merged, and only spent branches go", async (style) => {
  const world = createWorld();
  const shop = await giteaRig(world, { "slipway.toml": policy("true", `[landing]\nstyle = "${style}"\n`) });
  // With a second slot, a shorter candidate may land first.
  shop.forgeSettings("[runs]\nmax = 1\n");
  const work = await shop.work("mine", { "mine.txt": "1\n" });
  await world.ok(work.path, "propose");
  const [{ number }] = await shop.api("GET", "pulls");
  await pushTo(shop, number, work.branch, { "mine.txt": "2\n" });
  const [other, stacked] = [await open(shop, "other", { b: "b" }), await open(shop, "stacked", { c: "c" })];
  const upper = await open(shop, "upper", { d: "d" }, "stacked");
  const numbers = [number, other.number, stacked.number];
  await world.ok(shop.path, "pause");
  const ids = [];
  for (const each of numbers) ids.push((await world.ok(shop.path, "land", "--request", each, "--no-wait")).id);
  await expect.poll(() => statuses(shop, stacked.head), SOON).toEqual(["pending"]);
  await world.ok(shop.path, "resume");
  for (const id of ids) expect((await world.ok(shop.path, "wait", id)).generation).toBe(1);
  for (const each of numbers) expect([(await pull(shop, each)).merged, await comments(shop, each)]).toEqual([true, []]);
  expect([work.branch, "other", "stacked"].map((branch) => shop.tip(branch))).toEqual(["", "", stacked.head]);
  expect((await pull(shop, upper.number)).state).toBe("open");
  await world.ok(shop.path, "finish", "mine");
});

/** A rig that reaches Gitea through a relay, whose `trouble` may refuse a call or swallow its reply. */
async function relayedRig(world) {
  const shop = await giteaRepository(world, { "slipway.toml": NO_BAD });
  const relay = { trouble: (_call) => undefined };
  const server = createServer((call, reply) => {
    const trouble = relay.trouble(`${call.method} ${call.url}`);
    if (trouble === "down") return void reply.writeHead(503, { connection: "close" }).end();
    const onward = forward(`${shop.url}${call.url}`, { method: call.method, headers: call.headers }, (answer) =>
      trouble === "silent" ? answer.resume() : answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    );
    call.pipe(onward.on("error", () => reply.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const helper = world.git(world.root, "config", `credential.${shop.url}.helper`);
  world.git(world.root, "config", "--global", `credential.${url}.helper`, helper);
  world.git(shop.path, "remote", "set-url", "origin", `${url}/${shop.slug}.git`);
  world.settings(`[[forge]]\nkind = "gitea"\nurl = "${url}"\n`);
  await world.ok(world.root, "rig", "add", shop.path, "--name", "shop");
  return { shop, relay };
}

test("reports outlast an outage and a killed runner, and a branch that moved on keeps its request", async () => {
  const world = createWorld();
  const { shop, relay } = await relayedRig(world);
  const status = () => world.ok(shop.path, "status");
  const [good, bad] = [await open(shop, "good", { a: "a" }), await open(shop, "bad", { bad: "" })];
  relay.trouble = (call) => (/^POST \/api\//.test(call) ? "down" : undefined);
  const landed = await world.json(shop.path, "land", "--request", good.number);
  expect([landed.exit, shop.tip()]).toEqual([0, landed.data.commit]);
  expect(landed.stderr).toContain("is behind");
  expect((await world.run(shop.path, ["status"])).stdout).toMatch(/Reports to 1 request are behind: .*503/);
  const newer = await pushTo(shop, good.number, "good", { a: "more" });

  await world.ok(shop.path, "stop");
  relay.trouble = (call) => (new RegExp(`^POST .*/${bad.number}/comments`).test(call) ? "silent" : undefined);
  await world.ok(shop.path, "land", "--request", bad.number, "--no-wait");
  await expect.poll(() => comments(shop, bad.number), SOON).toHaveLength(1);
  process.kill((await status()).runner.pid, "SIGKILL");
  relay.trouble = () => undefined;
  await expect.poll(async () => (await status()).reportsBehind, SOON).toBeNull();
  expect(await comments(shop, bad.number)).toHaveLength(1);
  expect((await statuses(shop, bad.head)).join()).toMatch(/^(pending,)?failure$/);
  expect(await statuses(shop, good.head)).toEqual(["success"]);
  expect([(await pull(shop, good.number)).state, shop.tip("good")]).toEqual(["open", newer]);
  expect(JSON.stringify(await comments(shop, good.number))).toContain("has changed since, so it stays open");
});
