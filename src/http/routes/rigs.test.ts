import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { serve } from "../../../test/server.ts";
import { createWorld, policy } from "../../../test/world.ts";
import { Inspections } from "../../operations/rigs/inspections.ts";
import { rigByName } from "../../store/repositories/rigs.ts";
import * as schemas from "../schemas.ts";

const soon = (read) => expect.poll(read, { timeout: 20_000 });

test("rigs show their health, workspaces, queue and trials, and a broken one hides no other", async () => {
  const world = createWorld();
  world.settings("[runs]\nmax = 1\n");
  const [shop, lost] = [await world.rig("shop"), await world.rig("lost")];
  await lost.work("stranded", { "a.txt": "a" });
  await world.ok(shop.path, "pause");
  const ids = [];
  for (const item of ["a", "b"]) {
    await shop.work(item, { [item]: item });
    ids.push((await world.ok(shop.path, "land", item, "--no-wait")).id);
  }
  rmSync(lost.path, { recursive: true });
  const { api, events } = await serve(world);
  const list = async () => schemas.rigList.parse((await api("GET", "/v1/rigs")).data).rigs;
  await soon(async () => (await list()).every(({ inspectedAt }) => inspectedAt)).toBe(true);
  expect(await list()).toMatchObject([
    { name: "lost", problems: [{ repair: expect.any(String) }], workspaces: [{ item: "stranded" }] },
    { name: "shop", paused: true, problems: [], workspaces: [{ ahead: 1 }, { ahead: 1 }] },
  ]);

  // After a slow inspection, only the dashboard's list goes without a look at a new workspace.
  const host = world.host();
  const rig = rigByName(host, "shop");
  const both = [{}, { rests: true }].map((options) => new Inspections(host, "workspaces", () => {}, options));
  for (const each of both) {
    const clock = vi.spyOn(performance, "now").mockReturnValue(-60_000);
    const refreshed = each.refresh([rig], 60_000);
    clock.mockRestore();
    await refreshed;
  }
  await shop.work("c", { c: "" });
  for (const each of both) await each.refresh([rig], 60_000);
  expect(both.map((each) => each.of(rig).workspaces.at(-1).ahead)).toEqual([1, 0]);
  expect(both.map((each) => each.mayBeStale(rig))).toEqual([false, true]);

  const seen = await events();
  await world.ok(shop.path, "resume");
  await world.ok(shop.path, "wait", ids[1]);
  await soon(() => seen).toContainEqual({ type: "rig", rig: "shop" });
  expect(seen[0]).toEqual({ type: "ready" });
  expect(seen).not.toContainEqual({ type: "rig", rig: "lost" });
  const detail = schemas.rigDetail.parse((await api("GET", "/v1/rigs/shop")).data);
  expect(detail.submissions.map(({ state }) => state)).toEqual(["landed", "landed"]);
  expect(detail.trials).toMatchObject([
    { members: [{ item: "a" }, { item: "b" }], outcome: "passed", runs: [{ step: "test", verdict: "passed" }] },
  ]);
  expect((await api("GET", `/v1/rigs/lost/submissions/${ids[0]}`)).status).toBe(404);
});

test("a running log is followed from its offset, across steps, to the failure card", async () => {
  const world = createWorld();
  const second = '[[check]]\nname = "slow"\nrun = "echo café; test ! -e hang || sleep 600; test ! -e bad"\n';
  const shop = await world.rig("shop", { "slipway.toml": policy("echo first", second) });
  await shop.work("hang", { hang: "" });
  const { api } = await serve(world);
  const { id } = await world.ok(shop.path, "land", "hang", "--no-wait");
  const path = `/v1/rigs/shop/submissions/${id}/log?offset=`;
  let [text, part] = ["", { nextOffset: 0 }];
  async function follow() {
    part = schemas.logPart.parse((await api("GET", path + part.nextOffset)).data);
    text += part.text;
    return text;
  }
  await soon(follow).toBe("── test\nfirst\n\n── slow\ncafé\n");
  expect(part.done).toBe(false);
  const [running] = (await world.ok(shop.path, "log", id)).trials;
  expect(running.runs).toMatchObject([{ step: "slow", verdict: "running" }]);
  // The step before it is not charged to it.
  expect(running.runs[0].durationMs).toBeLessThan(running.durationMs);
  await world.ok(shop.path, "withdraw", id);
  await follow();
  expect(part).toMatchObject({ done: true, text: "" });
  expect((await api("GET", `${path}-1`)).status).toBe(400);

  await shop.work("bad", { bad: "" });
  const failed = (await world.json(shop.path, "land", "bad")).data;
  const card = schemas.submissionDetail.parse((await api("GET", `/v1/rigs/shop/submissions/${failed.id}`)).data);
  expect(card.submission.failure.check).toBe("slow");
  expect(card.trials[0]).toMatchObject({ outcome: "failed", members: [{ id: failed.id }] });
});

test("events start no git process", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const trace = join(world.root, "trace");
  world.write(world.root, { trace: "" });
  const { api, events } = await serve(world, { env: { SLIPWAY_TOKEN: "t", GIT_TRACE: trace } });
  await world.ok(world.root, "stop");
  const [before, seen] = [readFileSync(trace, "utf8"), await events()];
  await world.ok(shop.path, "pause");
  await soon(() => seen).toContainEqual({ type: "rig", rig: "shop" });
  expect(readFileSync(trace, "utf8")).toBe(before);
  await api("GET", "/v1/rigs/shop");
  expect(readFileSync(trace, "utf8")).not.toBe(before);
});
