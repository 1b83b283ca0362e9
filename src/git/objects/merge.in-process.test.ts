import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { Git } from "../git.ts";
import { mergeCommits } from "./merge.ts";

const FILE = "packages/café/package.json";
const manifest = (...entries: string[]) =>
  `${JSON.stringify({ dependencies: Object.fromEntries(entries.map((each) => `${each}@1`.split("@"))) }, null, 2)}\n`;

function repository() {
  const world = createWorld();
  const { path } = world.repository("shop", { [FILE]: manifest(..."acegi"), lock: "base\n" });
  const git = new Git(world.env, { gitDir: join(path, ".git") });
  const on = (from: string, files: object): string => {
    world.git(path, "switch", "-q", "--detach", from);
    return world.commit(path, files);
  };
  const merge = (ours: string, theirs: string, more = {}) =>
    mergeCommits(git, { ours, theirs, scratch: world.root, ...more });
  const show = (tree: string, file = FILE) => `${world.git(path, "show", `${tree}:${file}`)}\n`;
  return { world, path, on, merge, show };
}

test("a package.json merges by key, and one key with two values conflicts even where its lines merge", async () => {
  const { on, merge, show } = repository();
  const [x, y] = [on("main", { [FILE]: manifest(..."acegix") }), on("main", { [FILE]: manifest(..."acegiy") })];
  const merged = await merge(y, x);
  expect([merged.kind, show(merged.tree)]).toEqual(["clean", manifest(..."acegixy")]);
  const twice = await merge(x, on("main", { [FILE]: manifest("x@2", ..."acegi") }));
  expect(twice).toMatchObject({ kind: "conflict", paths: [FILE], stages: { length: 3 } });
  expect(show(twice.tree)).toContain("<<<<<<<");
  const once = await merge(x, on("main", { [FILE]: manifest(..."xacegi") }));
  expect([once.kind, show(once.tree)]).toEqual(["clean", manifest(..."acegix")]);
  for (const files of [{ [FILE]: null }, { [FILE]: manifest(..."acegiy").replace('"y"', "y") }])
    expect(await merge(x, on("main", files))).toMatchObject({ kind: "conflict", paths: [FILE] });
  expect((await merge(on(x, { ".gitattributes": "package.json -merge\n" }), y)).kind).toBe("conflict");
});

test("a package.json that is huge, or whose path is not UTF-8, stays a conflict", async () => {
  const { path, on, merge } = repository();
  const huge = manifest(..."acegix") + " ".repeat(3 << 20);
  const sides = [huge, manifest(..."acegiy")].map((text) => on("main", { [FILE]: text }));
  expect((await merge(sides[0], sides[1])).kind).toBe("conflict");

  const inLatin1 = (name: string) => Buffer.concat([Buffer.from(path), Buffer.from(`/\xe9/${name}`, "latin1")]);
  const adding = (from: string, ...names: string[]): string => {
    on(from, { note: names.join() });
    mkdirSync(inLatin1(""), { recursive: true });
    writeFileSync(inLatin1("package.json"), manifest(...names));
    return on("HEAD", { note: null });
  };
  const base = adding("main", "a");
  expect((await merge(adding(base, "a", "x"), adding(base, "a", "y"))).kind).toBe("conflict");
});

test("two merge bases that merge only by key are a base too", async () => {
  const { world, path, on, merge, show } = repository();
  const [x, y] = [on("main", { [FILE]: manifest(..."acegix") }), on("main", { [FILE]: manifest(..."acegiy") })];
  const { tree } = await merge(x, y);
  const [one, other] = ["One", "Other"].map((name) =>
    world.git(path, "commit-tree", tree, "-p", x, "-p", y, "-m", name),
  );
  const merged = await merge(
    on(one, { [FILE]: manifest(..."acegiy") }),
    on(other, { [FILE]: manifest(..."acegixyz") }),
  );
  expect([merged.kind, show(merged.tree)]).toEqual(["clean", manifest(..."acegiyz")]);
});

test("a file that is rebuilt starts as ours, unless it is deleted or anything else conflicts", async () => {
  const { on, merge, show } = repository();
  const ours = on("main", { lock: "ours\n", [FILE]: manifest("a@2") });
  const rebuilt = async (paths: string[]) => paths;
  const merged = await merge(ours, on("main", { lock: "theirs\n" }), { rebuilt });
  expect([merged, show(merged.tree, "lock")]).toMatchObject([{ kind: "clean", stale: [{ path: "lock" }] }, "ours\n"]);
  expect(await merge(ours, on("main", { lock: null }), { rebuilt })).toMatchObject({ paths: ["lock"] });
  const both = await merge(ours, on("main", { lock: "theirs\n", [FILE]: manifest("a@3") }), { rebuilt });
  expect(both).toMatchObject({ kind: "conflict", paths: ["lock", FILE] });
  expect(show(both.tree, "lock")).toContain("<<<<<<<");
});
