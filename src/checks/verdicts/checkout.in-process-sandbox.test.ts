import { expect, test } from "vitest";
import { check, createTrials } from "../../../test/trials.ts";
import { Git } from "../../git/git.ts";

const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"1".repeat(64)}\nsize 1\n`;

test.each([
  ["a trace", { trace: true }],
  ["`inputs` in a row", { inputs: ["src"] }],
])("a tree that cannot be checked out fails, though every pass stands by %s", async (_, keys) => {
  const { world, rig, base, candidate, reusing, proving } = await createTrials({ "src/a": "", "docs/a": "" });
  const [git, lib] = [new Git(world.env, { cwd: rig.path }), world.repository("lib", {})];
  world.git(world.root, "config", "--global", "protocol.file.allow", "always");
  world.git(world.root, "lfs", "install", "--skip-repo");
  const source = check("test", "test -f src/a", keys);
  const files = {
    ".gitmodules": `[submodule "lib"]\npath = lib\nurl = ${lib.canonical}\n`,
    ".gitattributes": "*.bin filter=lfs -text\n",
  };
  const pointingAt = (id) =>
    candidate(files, (folder) => world.git(folder, "update-index", "--add", "--cacheinfo", `160000,${id},lib`));
  const tip = pointingAt(lib.tip());
  async function withInDocs(mode, name, text) {
    const blob = await git.run(["hash-object", "-w", "--stdin"], { input: text });
    const docs = await git.run(["mktree"], { input: `${mode} blob ${blob}\t${name}\n` });
    const root = world.git(rig.path, "ls-tree", tip).replace(/\w+(?=\tdocs)/, docs);
    const tree = await git.run(["mktree"], { input: `${root}\n` });
    return world.git(rig.path, "commit-tree", tree, "-p", tip, "-m", "Docs");
  }
  const onTip = { base: tip };
  await reusing(source, tip, { base });

  const plain = await reusing(source, await withInDocs("100644", "b.md", "x"), onTip);
  expect([plain.outcome.kind, plain.ran, plain.timings.checkout]).toEqual(["passed", {}, undefined]);
  const linked = await withInDocs("120000", "link", "../src");
  expect(await proving(source, linked, onTip)).toMatchObject({ runs: [{ verdict: "reused" }] });
  for (const [cause, commit] of Object.entries({
    "has no commit": pointingAt("1".repeat(40)),
    "is too long": await withInDocs("100644", "n".repeat(256), ""),
    "invalid path": await withInDocs("100644", ".GIT", ""),
    "unable to create symlink": await withInDocs("120000", "link", ""),
    "has no object": await withInDocs("100644", "a.bin", LFS_POINTER),
  })) {
    const failure = { check: "checkout", summary: expect.stringContaining(cause) };
    expect.soft((await reusing(source, commit, onTip)).outcome, cause).toMatchObject(failure);
    expect.soft((await proving(source, commit, onTip))?.outcome, cause).toBeUndefined();
  }
});
