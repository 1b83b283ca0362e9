import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { interleave, speedRow, timed } from "../measure.mjs";
import { cachePolicy, commitStream } from "../repository.mjs";

const BASELINE = "fresh worktree, merge, push, remove";
const NO_SPARES = "[workspaces]\nspares = 0\n";

const arrived = (git, remote, n) => () => assert.equal(git(remote, "show", `main:change-${n}`), String(n));

/** Gives a side that commits one file in a workspace, and times its landing. */
export function throughGate({ git, slipway, json, canonical, settle }) {
  const path = slipway("start", "item");
  return async (n) => {
    writeFileSync(join(path, `change-${n}`), `${n}\n`);
    git(path, "add", "-A");
    git(path, "commit", "-q", "-m", `Change ${n}`);
    await settle();
    const ms = timed(() => slipway("land", "item"), arrived(git, canonical, n));
    const { log } = json("log", String(json("status").submissions.at(-1).id));
    assert(!log.includes("Installing"), "The toolchain step ran, so the cache was missed.");
    return ms;
  };
}

function byHand({ root, git, run, importInto, plainClone }, cached) {
  const { remote, clone, copyCache } = plainClone(cached);
  const path = join(root, "plain-place");
  function landBranch(branch) {
    git(clone, "worktree", "add", "-q", "--detach", path, "origin/main");
    git(path, "merge", "-q", "--no-ff", "--no-edit", branch);
    copyCache(path);
    run(path, "sh", ["-c", "true"]);
    git(path, "push", "-q", "origin", "HEAD:main");
    git(clone, "worktree", "remove", "--force", path);
  }
  return (n) => {
    importInto(clone, commitStream(`item-${n}`, { [`change-${n}`]: `${n}\n` }, "refs/heads/main"));
    return timed(() => landBranch(`item-${n}`), arrived(git, remote, n));
  };
}

async function measure(samples, machines, cached) {
  const sides = [...machines.map(throughGate), byHand(machines[0], cached)];
  for (const machine of machines) await machine.warm();
  return interleave(samples, sides, () => Promise.all(machines.map(({ settle }) => settle())));
}

export async function land({ machine, samples }) {
  return [speedRow("`land`, warm", BASELINE, await measure(3 * samples, [machine()]), { faster: 6 })];
}

export async function landCache({ machine, samples, size }) {
  const policy = cachePolicy(size.cached, false);
  const machines = [true, false].map((on) => machine({ policy, settings: `${NO_SPARES}[sandbox]\noverlay = ${on}\n` }));
  const [overlay, copy, theirs] = await measure(samples, machines, size.cached);
  return [
    speedRow("`land`, with the cache, overlay", "the same plus `cp -a`", [overlay, theirs]),
    speedRow("`land`, with the cache, copy path", "the same plus `cp -a`", [copy, theirs]),
  ];
}

/** A rig's first landing, which has to make its place. Each sample needs a new rig, so there are fewer. */
export async function landCold({ machine, samples }) {
  async function ours(n) {
    const fresh = machine({ settings: NO_SPARES });
    const ms = await throughGate(fresh)(n);
    fresh.close();
    return ms;
  }
  const times = await interleave(Math.ceil(samples / 2), [ours, byHand(machine({ settings: NO_SPARES }))]);
  return [speedRow("`land`, a rig's first", BASELINE, times)];
}
