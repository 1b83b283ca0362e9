import { expect, test } from "vitest";
import { modelServer } from "../../../test/model-server.ts";
import { createWorld } from "../../../test/world.ts";
import { parseSettings } from "../../settings/schema.ts";
import { insertChange, insertTask } from "../../store/apps/changes.ts";
import { database } from "../../store/database/database.ts";
import { allRigs } from "../../store/repositories/rigs.ts";
import { chooseModel } from "../models/model.ts";
import { changeView } from "../view.ts";
import { metered, meteredModel } from "./meter.ts";

test("usage is stored while a call runs, and adds up over failed calls and a plan that was dropped", async () => {
  const world = createWorld();
  await world.rig();
  const host = world.host();
  const fields = { goal: "Go", clientRequestId: null, target: "main", branch: "b", state: "failed", endedAt: 1 };
  const change = insertChange(host, { ...fields, rigId: allRigs(host)[0].id });
  const view = () => changeView(host, change);
  expect(view().usage).toBeNull();

  const server = await modelServer(() => "A plan");
  for (const provider of ["anthropic", "openai-compatible"]) {
    const model = chooseModel(host, parseSettings("", server.settings(provider)));
    await meteredModel(host, change.id, model).ask({ role: "plan", prompt: "Plan" });
  }
  expect(view().usage).toEqual({ calls: 2, tokens: { input: 250, cached: 40, output: 20, calls: 2 }, costs: [] });

  const planned = { key: "t1", title: "T", kind: "implement", objective: "O", dependsOn: [] };
  const owner = { changeId: change.id, taskId: insertTask(host, { ...planned, changeId: change.id }).id };
  const report = { tokens: { input: 5, cached: 0, output: 1 }, cost: { amount: 0.25, currency: "USD" } };
  await metered(host, owner, async (onUsage) => {
    onUsage(report);
    onUsage({ tokens: { input: -5, cached: 0, output: 1e20 } });
    await expect.poll(() => view().tasks[0].usage?.tokens).toEqual({ ...report.tokens, calls: 1 });
  });
  const failing = metered(host, owner, async (onUsage) => {
    onUsage(report);
    throw new Error("Lost");
  });
  await expect(failing).rejects.toThrow("Lost");
  const costs = [{ amount: 0.5, currency: "USD", calls: 2 }];
  expect(view().tasks[0].usage).toMatchObject({ calls: 2, tokens: { input: 10 }, costs });
  database(host).run("DELETE FROM tasks");
  expect(view().usage).toMatchObject({ calls: 4, tokens: { input: 260 }, costs });
});
