import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld } from "../../test/world.ts";
import { contextAt } from "../operations/context.ts";
import { exec } from "../operations/workspaces/exec.ts";

test("exec --all labels each line, goes on after a failure, and says where it failed", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const all = (...args) => world.run(shop.path, ["exec", "--all", ...args], { env: { GIT_DIR: "/nowhere" } });
  expect(await all("--", "false")).toMatchObject({ exit: 0, stderr: expect.stringContaining("no workspaces") });
  const [one, two] = [await world.ok(shop.path, "start", "one"), await world.ok(shop.path, "start", "$& two")];

  const script =
    'git branch --show-current; echo oops >&2; printf "$PORT\\n$SLIPWAY_PORT"; test "$SLIPWAY_ITEM" != one';
  expect(await all("--jobs", 1, "--", "sh", "-c", script)).toEqual({
    exit: 1,
    stdout: [one, two]
      .flatMap(({ item, branch, port }) => [branch, port, port].map((line) => `[${item}] ${line}\n`))
      .join(""),
    stderr: "[one] oops\n[one] Exited with 1.\n[$& two] oops\nIt failed in 1 of 2 workspaces: one.\n",
  });
  // Each waits for the other, so they must run at once.
  const meet = 'touch "$0/$PORT"; until [ -e "$0/$1" ] && [ -e "$0/$2" ]; do sleep 0.05; done';
  expect((await all("--", "sh", "-c", meet, world.root, one.port, two.port)).exit).toBe(0);

  renameSync(one.path, `${one.path}-moved`);
  const answer = await world.json(shop.path, "exec", "--all", "--", "echo", "--json");
  expect(answer).toMatchObject({ exit: 1, stderr: expect.stringContaining("[$& two] --json\n") });
  expect(answer.data.results).toMatchObject([
    { item: "one", exit: 2, problem: expect.stringContaining("is missing") },
    { item: two.item, path: two.path, port: two.port, exit: 0, signal: null, problem: null },
  ]);
});

test("bad usage starts and runs nothing, and a word after a lone -- is still the item of start", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const code = async (line) => (await world.json(shop.path, ...line.split(" "))).error?.code;
  const bad = [
    "exec",
    "exec a --",
    "exec a ls",
    "exec a --all -- ls",
    "exec --jobs 2 -- ls",
    "exec --all --jobs 0 -- ls",
  ];
  for (const line of [...bad, "start a b", "start -- a b", "start a -- "]) expect(await code(line), line).toBe("usage");
  expect([await code("exec -- ls"), await code("exec a -- ls")]).toEqual(["no_workspace", "unknown_item"]);
  expect((await world.ok(shop.path, "list")).workspaces).toEqual([]);
  expect(await world.ok(shop.path, "start", "--", "false")).toMatchObject({ item: "false" });
  expect(await world.ok(shop.path, "start", "--", "-x", "--", "true")).toMatchObject({ item: "-x", exit: 0 });
  const exit = async (...command) => (await world.json(shop.path, "exec", "--", "-x", "--", ...command)).exit;
  expect([await exit("./none"), await exit("./README.md"), await exit("sh", "-c", "kill $$")]).toEqual([127, 126, 143]);
});

test("the library's exec reports output, and an abort ends it though a leftover process holds its pipes", async () => {
  const world = createWorld();
  const { path } = await world.ok((await world.rig()).path, "start", "one");
  const [control, reason, seen] = [new AbortController(), new Error("enough"), []];
  function onProgress(output) {
    seen.push(output);
    control.abort(reason);
  }
  const command = ["sh", "-c", "(while [ -e README.md ]; do sleep 0.2; done) & echo up; wait"];
  await expect(exec(contextAt(world.host(), path), { command }, { onProgress, signal: control.signal })).rejects.toBe(
    reason,
  );
  expect(seen).toEqual([{ item: "one", stream: "stdout", output: "up\n" }]);
});
