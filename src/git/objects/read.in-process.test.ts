// What is worked out from a running git's answers must be what git's own commands say.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { Git } from "../git.ts";
import { changedPaths, isAncestor, prepareRefUpdate, resolveCommit, updateRefs } from "../history/history.ts";
import { writeCommit, writeNextCommit } from "./commits.ts";
import { indexTree, parentOf } from "./tree-index.ts";
import { parseTreeEntry } from "./trees.ts";

function setUp() {
  const world = createWorld();
  const { path } = world.repository();
  const plain = (...args: string[]): string => world.git(path, ...args);
  return { world, path, plain, git: new Git(world.env, { gitDir: join(path, ".git"), workTree: path }) };
}

function treesOfManyShapes({ world, path, plain }: ReturnType<typeof setUp>): string[] {
  const [one, other] = [plain("rev-parse", "HEAD:README.md"), plain("rev-parse", "HEAD:slipway.toml")];
  const file = (name: string, id = one, mode = "100644"): string => `${mode} ${id}\t${name}\0`;
  const shapes = [
    [],
    [file("a"), file("a.b"), file("a0"), file("é")],
    [file("a/b"), file("a/c/d"), file("a.b", other), file("a0", one, "100755"), file("line\nbreak")],
    [file("a", one, "120000"), file("A"), file("z", plain("rev-parse", "HEAD"), "160000")],
    [file("a/b", other), file("a/c"), file("z/y"), file("\u{1F600}"), file("\uFF5E")],
    [file("a"), file("not \xff UTF-8")],
    Array.from({ length: 30 }, (_, n) => file(`many/${n}/file`)),
  ];
  return shapes.map((entries) => {
    const text = entries.join("");
    plain("read-tree", "--empty");
    const input = Buffer.from(text, text.includes("\xff") ? "latin1" : "utf8");
    execFileSync("git", ["update-index", "-z", "--index-info"], { cwd: path, env: world.env, input });
    return plain("write-tree");
  });
}

test("the paths that differ are those of `git diff-tree`, in its order", async () => {
  const made = setUp();
  const [{ plain, git }, trees] = [made, treesOfManyShapes(made)];
  for (const from of trees)
    for (const to of trees) {
      const said = plain("diff-tree", "-r", "-z", "--name-only", from, to).split("\0").slice(0, -1);
      expect(await changedPaths(git, from, to)).toEqual(said);
    }
});

test("a tree's index is as `git ls-tree` has it, whichever tree was read before", async () => {
  const made = setUp();
  const [{ world, path, git }, trees] = [made, treesOfManyShapes(made)];
  const run = (args: string[], input?: string): string =>
    execFileSync("git", args, { cwd: path, env: world.env, encoding: "latin1", input });
  const twice = run(["mktree"], `040000 tree ${trees[1]}\ta\n040000 tree ${trees[2]}\ta\n`).trim();
  const shapes = [...trees, twice];
  let count = 0;
  for (const shape of shapes.flatMap((from) => shapes.flatMap((to) => [from, to]))) {
    // A new tree each time, since the latest are remembered.
    const tree = run(["mktree"], `040000 tree ${shape}\tshape\n040000 tree ${trees[1]}\t${count++}\n`).trim();
    const listed = run(["ls-tree", "-r", "-t", "-z", tree]).split("\0").slice(0, -1).map(parseTreeEntry);
    const index = await indexTree(git, tree);
    const root = { mode: "040000", id: tree, path: "" };
    expect(index.entries).toEqual(new Map([root, ...listed].map((entry) => [entry.path, entry])));
    for (const folder of index.entries.keys())
      expect(index.inside(folder)).toEqual(listed.filter((entry) => parentOf(entry.path) === folder));
  }
});

test("ancestry is as git has it, near and far, and across merges", async () => {
  const { plain, git } = setUp();
  const commits = [plain("rev-parse", "HEAD")];
  for (const parents of [[0], [0], [1, 2], [2], [3], [5, 4], [6], [7], [8], [9], [10], [11, 1], []]) {
    const flags = parents.flatMap((n) => ["-p", String(commits[n])]);
    commits.push(plain("commit-tree", "HEAD^{tree}", "-m", String(commits.length), ...flags));
  }
  for (const tip of commits) {
    const history = plain("rev-list", tip);
    for (const commit of commits) expect(await isAncestor(git, commit, tip)).toBe(history.includes(commit));
  }
});

test("a running git sees a branch move, get packed and go", async () => {
  const { world, path, plain, git } = setUp();
  for (const step of ["new", "moved"]) {
    const head = world.commit(path, { file: step });
    await updateRefs(git, { "refs/heads/item": head });
    expect(await resolveCommit(git, "refs/heads/item")).toBe(head);
    plain("gc", "-q", "--prune=now");
    expect(await resolveCommit(git, "refs/heads/item")).toBe(head);
  }
  plain("branch", "-D", "item");
  expect(await resolveCommit(git, "refs/heads/item")).toBeUndefined();
});

test("a git that stands by makes the update, and fails in its own words", async () => {
  const { plain, git } = setUp();
  const head = plain("rev-parse", "HEAD");
  const dismiss = prepareRefUpdate(git);
  await updateRefs(git, { "refs/heads/item": head });
  dismiss();
  expect(plain("rev-parse", "item")).toBe(head);
  prepareRefUpdate(git);
  await expect(updateRefs(git, { "refs/heads/item/below": head })).rejects.toThrow("'refs/heads/item' exists");
});

test("the next commit of a line is what `git commit-tree` would write", async () => {
  const { world, plain, git } = setUp();
  const [tree, head] = [plain("rev-parse", "HEAD^{tree}"), plain("rev-parse", "HEAD")];
  const fields = {
    tree,
    message: "Merge “it”\n\nKey: value\n",
    author: { name: " Zoë <Z> ", email: "z@example.test" },
  };
  const parents = [await writeCommit(git, { ...fields, parents: [head] }), head];
  const next = await writeNextCommit(git, { ...fields, parents }, world.root);
  const date = plain("log", "-1", "--format=%cd", "--date=raw", next);
  expect(next).toBe(await writeCommit(git, { ...fields, parents, date }));
});
