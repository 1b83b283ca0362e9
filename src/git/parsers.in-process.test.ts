// Each parser reads what the real git prints for generated names and contents.
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createWorld } from "../../test/world.ts";
import { readStatus } from "./checkout/status.ts";
import { branchAt } from "./checkout/worktrees.ts";
import { readConfig, subsections } from "./config.ts";
import { Git } from "./git.ts";
import { changedPaths, treeOf } from "./history/history.ts";
import { commitsIn } from "./history/log.ts";
import { readBlobs } from "./objects/blobs.ts";
import { writeCommit } from "./objects/commits.ts";
import { mergeCommits } from "./objects/merge.ts";
import { listTree } from "./objects/trees.ts";
import { askBranches, currentBranch } from "./remote/clones.ts";
import { pushWithLease } from "./remote/push.ts";

const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 6 });
const awkward = textOf("a", "é", "船", " ", "\t", "\n", '"', "\\", "-", "? ", "# ", "*", ":", "=", "Auto-merging");
const branchName = textOf("a", "é", "!", "=", "#", "HEAD", "(", "'", "\u00a0", "\u2028", "x/y").map((end) => `b${end}`);

function setUp(format = "sha1") {
  const world = createWorld();
  const folder = join(world.root, "repository");
  const fresh = (...flags) => {
    rmSync(folder, { recursive: true, force: true });
    world.git(world.root, "init", "-q", "--template=", `--object-format=${format}`, ...flags, folder);
  };
  return { world, folder, fresh, git: new Git(world.env, { gitDir: join(folder, ".git"), workTree: folder }) };
}

test.each(["sha1", "sha256"])("paths and contents come back from status, trees and merges (%s)", async (format) => {
  const { world, folder, fresh, git } = setUp(format);
  const property = fc.asyncProperty(fc.uniqueArray(awkward, { minLength: 12, maxLength: 20 }), async (names) => {
    const paths = names.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
    const files = (end) => Object.fromEntries(paths.map((path) => [path, `${path}${end}`]));
    fresh();
    world.write(folder, files(""));
    expect(await readStatus(git)).toEqual({ head: undefined, branch: "main", changed: paths, unmerged: [] });
    const base = world.commit(folder, {}, "Base");
    const entries = await listTree(git, base);
    expect(entries.map(({ path }) => path)).toEqual(paths);
    const blobs = await readBlobs(
      git,
      entries.map(({ id }) => id),
    );
    expect(blobs.map(String)).toEqual(paths);
    const theirs = world.commit(folder, files("theirs"), "Theirs");
    world.git(folder, "checkout", "-q", base);
    world.write(folder, files("ours"));
    expect(await readStatus(git)).toEqual({ head: base, branch: undefined, changed: paths, unmerged: [] });
    const ours = world.commit(folder, {}, "Ours");
    expect(await changedPaths(git, base, ours)).toEqual(paths);
    expect(await mergeCommits(git, { ours, theirs, scratch: world.root })).toMatchObject({ kind: "conflict", paths });
    await git.expect(["merge", theirs], [1]);
    expect((await readStatus(git)).unmerged).toEqual(paths);
  });
  await fc.assert(property, { seed: format.length, numRuns: 2, endOnFailure: true });
});

test("settings, messages and branch names come back from config, log, push and ls-remote", async () => {
  const { world, folder, fresh, git } = setUp();
  const subsection = textOf("a", "B", ".", " ", "é", '"', "=", ".url");
  const property = fc.asyncProperty(subsection, awkward, branchName, async (name, text, branch) => {
    fresh(`--initial-branch=${branch}`);
    await git.run(["config", "--", `remote.${name}.url`, `<${text}>`]);
    const config = await readConfig(git);
    expect([subsections(config, "remote", "url"), config.get(`remote.${name}.url`)]).toEqual([[name], [`<${text}>`]]);
    const from = world.commit(folder, {}, "Begin");
    const current = [(await readStatus(git)).branch, await currentBranch(git), branchAt(join(folder, ".git"))];
    expect(current).toEqual([branch, branch, branch]);
    const [author, message] = [{ name: "Zoë O'Neil", email: "" }, `Subject\n\n<${text}>`];
    const to = await writeCommit(git, { tree: await treeOf(git, from), parents: [from], message, author });
    const logged = await commitsIn(git, { tip: to, not: [from], limit: 5 });
    expect(logged).toMatchObject([{ id: to, author, subject: "Subject", message }]);
    const push = async (lease) => (await pushWithLease(git, { remote: folder, branch, from: lease, to })).kind;
    expect([await push(""), await push(from)]).toEqual(["stale", "refused"]);
    world.git(folder, "config", "receive.denyCurrentBranch", "ignore");
    expect(await push(from)).toBe("pushed");
    expect(await askBranches(git, folder)).toEqual({ head: branch, tips: new Map([[branch, to]]) });
  });
  await fc.assert(property, { seed: 9, numRuns: 8, endOnFailure: true });
});
