import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { serve } from "../../../test/server.ts";
import { createWorld, PROJECT, policy } from "../../../test/world.ts";

test("the API, the library and the command agree on a rig's past, and events follow each submission", async () => {
  const world = createWorld();
  world.settings("[workspaces]\nspares = 0\n");
  const shop = await world.rig("shop", { "slipway.toml": policy("test ! -e bad || { echo Out of 50%; false; }") });
  await shop.work("good", { good: "" });
  await shop.work("bad", { bad: "" });
  const { api, send, token, events } = await serve(world);
  const seen = await events();
  await world.ok(shop.path, "check", "good");
  const landed = await world.ok(shop.path, "land", "good");
  const failed = (await world.json(shop.path, "land", "bad")).data;
  const states = () => seen.filter(({ type, id }) => type === "submission" && id === failed.id).map((one) => one.state);
  await expect.poll(() => states().join()).toMatch(/^queued,testing,.*failed$/);

  const { openSlipway } = createRequire(import.meta.url)(PROJECT);
  const rig = await (await openSlipway({ env: world.env })).rig("shop");
  const get = (path) => api("GET", `/v1/rigs/shop/${path}`);
  const all = { submissions: [failed, landed], nextCursor: null };
  expect((await get("submissions?item=&agent=&state=&q=&kind=&cursor=&limit=")).data).toEqual(all);
  expect(await rig.listSubmissions()).toEqual(all);
  expect((await get("submissions?q=OF+50%25&state=failed,held")).data.submissions).toEqual([failed]);
  expect((await get("submissions?kind=check")).data.submissions).toMatchObject([{ kind: "check", state: "passed" }]);

  const diff = await rig.submissionDiff({ id: failed.id });
  expect(diff.paths).toEqual(["bad"]);
  expect((await get(`submissions/${failed.id}/diff`)).data).toEqual(diff);

  const figures = {
    ...{ days: 3, landed: 1, failed: 1 },
    // The search for a clash ran it too.
    checks: [{ name: "test", failed: 2, flaky: 0, medianMs: expect.any(Number) }],
  };
  const command = await world.ok(shop.path, "stats", "--days", 3);
  for (const stats of [command, await rig.stats({ days: 3 }), (await get("stats?days=3")).data])
    expect(stats).toMatchObject({ ...figures, waitP95Ms: command.waitP95Ms });

  const bad = ["stats?days=0", ...["state=lost", "cursor=x", "limit=0", "kind=x"].map((one) => `submissions?${one}`)];
  for (const path of bad) expect((await get(path)).status, path).toBe(400);
  expect((await get("submissions/99/diff")).status).toBe(404);
  const document = await (await send("/openapi.json", { headers: { authorization: `Bearer ${token}` } })).json();
  expect(document.paths["/v1/rigs/{rig}/stats"].get.parameters).toContainEqual(
    expect.objectContaining({ name: "days", required: false, schema: expect.objectContaining({ maximum: 365 }) }),
  );
});
