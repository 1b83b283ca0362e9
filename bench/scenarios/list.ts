import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Listed } from "../../src/operations/workspaces/list.ts";
import { interleave, ms, timed } from "../measure.mjs";
import type { Bench } from "./bench.ts";

/** Every workspace has a commit on the target's tip, where `list` has least else to do for it. */
export async function list({ machine, samples, size }: Bench) {
  const total = 6 * size.workspaces;
  const home = machine({ files: 100, settings: "[workspaces]\nspares = 0\n" });
  for (let n = 0; n < total; n++) {
    const path = home.slipway("start", `item-${n}`);
    writeFileSync(join(path, `src/0/new-${n}.js`), `${n}\n`);
    home.git(path, "add", "-A");
    home.git(path, "commit", "-qm", "Work");
  }
  const listing = (flags: string[], overlaps: [] | undefined) => () =>
    timed(() => {
      const { workspaces } = home.json("list", ...flags) as { workspaces: Listed[] };
      assert.deepEqual(
        workspaces.map((one) => [one.ahead, one.overlaps]),
        Array(total).fill([1, overlaps]),
      );
    });
  // This refreshes each index.
  home.slipway("list", "--no-overlaps");
  const sides = [listing([], []), listing(["--no-overlaps"], undefined)];
  const [ours, theirs] = await interleave(3 * samples, sides, home.settle);
  return [
    {
      work: `\`list\`, ${total} workspaces that share no path`,
      ours: ms(ours),
      baseline: "with `--no-overlaps`",
      theirs: ms(theirs),
      result: `${(ours / theirs).toFixed(2)} times its time`,
      target: "at most 1.5 times its time",
      met: ours / theirs <= 1.5,
    },
  ];
}
