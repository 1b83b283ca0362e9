import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Reaping } from "../../src/workspaces/finish/gc.ts";
import { interleave, ms, timed } from "../measure.mjs";
import type { Bench } from "./bench.ts";

export async function gc({ machine, samples, size }: Bench) {
  /** A third of the workspaces each are untouched, dirty, and ahead by a commit. */
  function dryRun(total: number) {
    const home = machine({ files: 100, settings: "[workspaces]\nspares = 0\n" });
    for (let n = 0; n < total; n++) {
      const path = home.slipway("start", `item-${n}`);
      if (n % 3 > 0) writeFileSync(join(path, "package-lock.json"), `${n}\n`);
      if (n % 3 > 1) home.git(path, "commit", "-qam", "Work");
    }
    return async () => {
      await home.settle();
      return timed(() => assert.equal((home.json("gc", "--dry-run") as Reaping).kept.length, total));
    };
  }
  const total = 6 * size.workspaces;
  const fewer = Math.ceil(total / 10);
  const [many, few] = await interleave(3 * samples, [total, fewer].map(dryRun));
  return [
    {
      work: `\`gc --dry-run\`, ${total} workspaces`,
      ours: ms(many),
      baseline: `${fewer} workspaces`,
      theirs: ms(few),
      result: `${(many / few).toFixed(1)} times the time`,
      target: "at most 10 times the time",
      met: many / few <= 10,
    },
  ];
}
