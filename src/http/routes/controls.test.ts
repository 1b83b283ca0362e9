import { expect, test } from "vitest";
import { connect } from "../../../test/mcp.ts";
import { serve } from "../../../test/server.ts";
import { createWorld, policy } from "../../../test/world.ts";

test("each control works over HTTP and is in the audit log, and an MCP author may only lower a priority", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("true", '[landing]\napproval = ["secret"]\n') });
  const { api } = await serve(world);
  const post = (path, body) => api("POST", `/v1/rigs/shop/${path}`, body);
  const verdict = async (id) => (await world.json(shop.path, "wait", id)).data;
  expect((await post("pause")).data).toEqual({ rig: "shop", paused: true });

  const author = await connect(world, shop, { role: "author" });
  await author.work("theirs", { theirs: "" });
  expect(await author.refused("land_submit", { item: "theirs", priority: "high" })).toBe("role_forbids");
  const theirs = await author.ok("land_submit", { item: "theirs", priority: "low" });
  expect(await author.refused("land_submit", { item: "theirs", priority: "normal" })).toBe("role_forbids");
  expect((await author.ok("land_submit", { item: "theirs" })).priority).toBe("low");
  expect((await post(`submissions/${theirs.id}/priority`, { priority: "high" })).data.priority).toBe("high");
  expect((await post(`submissions/${theirs.id}/withdraw`)).data.state).toBe("withdrawn");

  await shop.work("mine", { secret: "" });
  expect((await post("submissions", { item: "mine", priority: "top" })).status).toBe(400);
  expect((await post("submissions", { item: "nobody" })).status).toBe(404);
  const { id } = (await post("submissions", { item: "mine" })).data;
  await post("resume");
  expect((await verdict(id)).state).toBe("held");
  expect((await post(`submissions/${id}/revert`)).status).toBe(409);
  await post(`submissions/${id}/approve`);
  expect((await verdict(id)).state).toBe("landed");
  const revert = (await post(`submissions/${id}/revert`)).data;
  expect(await verdict(revert.id)).toMatchObject({ reverts: id, failure: { code: "needs_approval" } });

  const { entries } = await world.ok(shop.path, "audit-log");
  const controls = entries.filter(({ role, outcome }) => role === null && outcome === "done");
  expect(controls.map(({ tool }) => tool)).toEqual(["pause", "priority", "withdraw", "resume", "approve", "revert"]);
});
