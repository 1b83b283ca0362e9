import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { check } from "../soak/check/check.mjs";
import { FAULTS } from "../soak/faults.mjs";
import { createMachine, write } from "../soak/machine.mjs";
import { runSoak } from "../soak/soak.mjs";
import { createHost } from "../src/host/host.ts";
import { acquireLock } from "../src/store/processes/locks.ts";

const SHORT = { seed: 1, workers: 12, submissions: 30, kills: 8, spacing: 1, trouble: 30 };

/** Does real damage of each kind, and gives what the checker must say of each. */
async function plantFaults({ machine, ledger, rigs }) {
  const { root, home, env, entry, git, commit, ask } = machine;
  const landed = ledger.items.find(({ lines }) => lines.length > 0);
  const [rig, other] = [landed.rig, rigs.find((each) => each !== landed.rig)];
  const { id } = (await ask(rig, "status", "--all")).submissions.find(({ state }) => state === "landed");

  // As a broken gate would: it drops a line that landed, lands a submission again, and does so on a red tree.
  await git(rig.outsider, "pull", "-q", "--ff-only");
  write(rig.outsider, { [landed.own]: "broken\n" });
  const red = await commit(rig.outsider, `Land again\n\nSlipway-Submission: ${id}`);
  await git(rig.outsider, "push", "-q", "origin", "main");
  // A forced push, which loses the tip before it.
  const dropped = await git(rig.canonical, "commit-tree", "-p", red, "-m", "Dropped", `${rig.first}^{tree}`);
  for (const tip of [dropped, red]) await git(rig.canonical, "update-ref", "refs/heads/main", tip);

  await ask(other, "pause");
  const stuck = await ask(other, "start", "stuck");
  write(stuck.path, { "stuck.txt": "stuck\n" });
  await commit(stuck.path, "Stay in the queue");
  const open = await ask(other, "land", "stuck", "--no-wait");

  const secret = await ask(rig, "start", "secret");
  write(secret.path, { "secret.txt": "secret\n" });
  const [head, files] = [await commit(secret.path, "Lose this"), { ".env": "only copy\n" }];
  write(secret.path, files);
  await ask(rig, "finish", "secret", "--force");
  await ask(null, "stop");
  const kept = readdirSync(join(home, "kept")).map((name) => join(home, "kept", name, "files/.env"));
  for (const file of kept) rmSync(file, { force: true });
  const unreachable = await git(rig.path, "commit-tree", "-m", "No ref", `${rig.first}^{tree}`);
  ledger.items.push({ rig, item: "secret", commits: [unreachable, head], lines: [], files });

  await git(rig.path, "worktree", "add", "-q", "--detach", join(root, "stray"));
  write(other.path, { ".git/refs/heads/stale.lock": "" });
  write(other.canonical, { [`objects/ab/${"c".repeat(38)}`]: "not an object" });
  const lock = await acquireLock(createHost({ env, entry }), "planted", 0);
  const listener = createServer().listen(ledger.serverPort, "127.0.0.1");
  await once(listener, "listening");
  const mounts = ["--unshare-user", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", join(root, "stray")];
  const sleeper = spawn("bwrap", [...mounts, "sh", "-c", "echo; exec sleep 600"], { cwd: root });
  await once(sleeper.stdout, "data");
  onTestFinished(() => {
    lock.release();
    listener.close();
  });

  return [
    ["red tip", red],
    ["two endings", `${red} lands submission ${id}`],
    ["no ending", `submission ${open.id} is still queued`],
    ["lost commit", `dropped ${dropped}`],
    ["lost commit", `no ref holds ${unreachable}`],
    ["lost file", `the line of ${landed.item} 0 times`],
    ["lost file", ".env of secret did not come back"],
    ["leaked process", "sleep 600"],
    ["leaked mount", "in the namespace of process"],
    ["leaked lock", "planted.lock"],
    ["leaked lock", "stale.lock"],
    ["leaked port", `the server's ${ledger.serverPort}`],
    ["leaked port", `stuck still holds ${stuck.port}`],
    ["leaked worktree", "stray"],
    ["damaged repository", "git fsck"],
  ];
}

test("a short soak has no violation, and the checker then finds a planted fault of each kind", async () => {
  const machine = createMachine();
  onTestFinished(machine.remove);
  const soaked = await runSoak(machine, SHORT);
  const { violations, figures } = await check(soaked);
  expect(violations).toEqual([]);
  expect(Object.keys(soaked.ledger.faults).sort()).toEqual(FAULTS.toSorted());
  expect(figures.tips).toBeGreaterThan(0);

  const planted = await plantFaults(soaked);
  const found = (await check(soaked, { patienceMs: 0 })).violations;
  for (const [kind, words] of planted) expect(found).toContainEqual({ kind, detail: expect.stringContaining(words) });
});
