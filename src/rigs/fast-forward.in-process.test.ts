import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createWorld } from "../../test/world.ts";
import { bind } from "./binding.ts";
import { fastForwardRig, lookAhead } from "./fast-forward.ts";
import { rigNamed } from "./locate.ts";

/** A rig that is one fetched commit behind. */
async function behind(changes: Record<string, string | null>) {
  const world = createWorld();
  const shop = await world.rig("shop", { ".gitignore": "*.log\nout\n", a: "old", "deep/b": "old", other: "old" });
  const git = (...args: string[]): string => world.git(shop.path, ...args);
  const [head, tip] = [shop.tip(), shop.push(changes)];
  git("fetch", "-q");
  const binding = await bind(world.host(), rigNamed(world.host(), "shop"));
  const read = (name: string): string => readFileSync(join(shop.path, name), "utf8");
  const write = (files: Record<string, string>): void => world.write(shop.path, files);
  /** `meanwhile` runs between the scan of the rig and its move, while the scan still counts. */
  async function moveDespite(meanwhile: () => void) {
    await lookAhead(binding);
    meanwhile();
    return fastForwardRig(binding, tip);
  }
  return { world, path: shop.path, git, head, tip, binding, read, write, moveDespite };
}

test("a move by paths leaves the files, the index and the branch as a merge would", async () => {
  const { path, git, tip, read, moveDespite } = await behind({ a: "new", deep: null, "fresh/c": "new" });
  expect(await moveDespite(() => {})).toEqual({ moved: true });
  expect([read("a"), read("fresh/c"), existsSync(join(path, "deep"))]).toEqual(["new", "new", false]);
  expect([git("rev-parse", "HEAD"), git("status", "--porcelain")]).toEqual([tip, ""]);
  expect(git("reflog", "-1", "--format=%gs")).toBe(`merge ${tip}: Fast-forward`);
});

test.for([
  ["an edit of the same size", { a: "new" }, "a"],
  ["an edit of a file that the tip deletes", { a: null }, "a"],
  ["an untracked file", { added: "new" }, "added"],
  ["an ignored file", { ".gitignore": "", "x.log": "new" }, "x.log"],
  ["an ignored file where the tip has a folder", { ".gitignore": "", "out/x": "new" }, "out"],
] as const)("%s that the scan missed is not overwritten", async ([, changes, name]) => {
  const { git, head, read, write, moveDespite } = await behind(changes);
  expect(await moveDespite(() => write({ [name]: "own" }))).toMatchObject({ moved: false });
  expect([read(name), git("rev-parse", "HEAD")]).toEqual(["own", head]);
});

test("nothing is written through a link that the scan missed", async () => {
  const { world, path, moveDespite } = await behind({ "linked/x": "new" });
  expect(await moveDespite(() => symlinkSync(world.root, join(path, "linked")))).toMatchObject({ moved: false });
  expect(existsSync(join(world.root, "x"))).toBe(false);
});

test("work that is staged after the scan holds the rig, even with its file put back", async () => {
  const { git, write, moveDespite } = await behind({ a: "new" });
  const stage = (): void => {
    write({ a: "staged" });
    git("add", "a");
    write({ a: "old" });
  };
  expect(await moveDespite(stage)).toEqual({ moved: false, reason: "it has uncommitted changes" });
  expect(git("show", ":a")).toBe("staged");
});

test("a switch of branch after the scan holds the rig", async () => {
  const { git, head, moveDespite } = await behind({ a: "new" });
  const result = await moveDespite(() => git("switch", "-qc", "mine"));
  expect([result.reason, git("rev-parse", "mine")]).toEqual(["it is not on its branch main", head]);
});

test("a scan from the start of a slow check is taken again", async () => {
  const { binding, tip, write } = await behind({ a: "new" });
  await lookAhead(binding);
  write({ other: "own" });
  await sleep(300);
  expect(await fastForwardRig(binding, tip)).toEqual({ moved: false, reason: "it has uncommitted changes" });
});

test("a scan that found changes is taken again", async () => {
  const { write, moveDespite } = await behind({ a: "new" });
  write({ other: "own" });
  expect(await moveDespite(() => write({ other: "old" }))).toEqual({ moved: true });
});
