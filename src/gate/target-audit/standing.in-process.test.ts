import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { noteAuditKey, targetAuditOf, updateTargetAudit } from "../../store/queue/target-audits.ts";
import { clearAuditFailure } from "./standing.ts";

test("reused passes do not clear a failure of the toolchain step or the checkout", async () => {
  const world = createWorld();
  const shop = await world.rig("shop");
  const host = world.host();
  noteAuditKey(host, 1, shop.tip(), null);
  function leftBy(name, verdict) {
    updateTargetAudit(host, 1, { endedAt: 1, failure: { checks: [name], commit: shop.tip(), log: null } });
    clearAuditFailure(host, { rigId: 1, startedAt: 2, outcome: "passed", runs: [{ step: "test", verdict }] }, true);
    return targetAuditOf(host, 1).failure?.checks ?? [];
  }
  const names = ["toolchain", "checkout", "gone"];
  expect(names.flatMap((name) => leftBy(name, "reused"))).toEqual(["toolchain", "checkout"]);
  expect(names.flatMap((name) => leftBy(name, "passed"))).toEqual([]);
});
