import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { interleave, speedRow, timed } from "../measure.mjs";
import { range } from "../repository.mjs";

export async function finish({ machine, samples: few }) {
  const samples = 3 * few;
  const { root, git, slipway, settle, plainClone } = machine({ settings: "[workspaces]\nspares = 0\n" });
  const { clone } = plainClone();
  const ours = range(samples).map((n) => slipway("start", `item-${n}`));
  const theirs = range(samples).map((n) => join(root, `plain-${n}`));
  for (const path of theirs) git(clone, "worktree", "add", "-q", path);
  // Git rereads every file that is as new as its index, which no worktree that has been worked in suffers.
  await sleep(1100);
  for (const path of [...ours, ...theirs]) git(path, "status");

  const removing = (paths, remove) => (n) =>
    timed(
      () => remove(n),
      () => assert(!existsSync(paths[n]), `${paths[n]} is still there`),
    );
  const sides = [
    removing(ours, (n) => slipway("finish", `item-${n}`)),
    removing(theirs, (n) => git(clone, "worktree", "remove", theirs[n])),
  ];
  return [speedRow("`finish`", "`git worktree remove`", await interleave(samples, sides, settle), { faster: 4 })];
}
