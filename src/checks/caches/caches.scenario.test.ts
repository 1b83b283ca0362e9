import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cached, createCaches, WAYS } from "../../../test/caches.ts";
import { removePlaces } from "../places/places.ts";

const INSTALL = "mkdir -p deps && cp lock deps/from && echo installed";
const hits = ({ caches }) => caches.map(({ hit }) => hit).join();

describe.each(WAYS)("with %s", (_name, settings) => {
  test("only a candidate that passed and landed leaves a cache, which no later run can change", async () => {
    const { trial, land, promote, candidate, base, missing } = await createCaches({ lock: "1\n" }, settings);
    const source = cached("cat deps/from; echo spoilt > deps/from", { install: INSTALL });
    await land(cached("false", { install: INSTALL }));
    await land(source, base, { keepCaches: false });
    await land(source, base, { only: ["test"] });
    const clean = cached("true", { install: INSTALL });
    expect(hits(await trial(clean))).toBe("miss");
    await promote(candidate({ other: "" }));
    expect(await missing(clean)).toBe(true);
    await promote(base);
    await promote(base);
    expect(await missing(clean)).toBe(false);

    for (const commit of [base, candidate({ other: "" })]) {
      const warm = await land(source, commit);
      expect([hits(warm), warm.output, warm.runs[0].verdict]).toEqual(["exact", "1\n", "skipped"]);
      expect(warm.timings).not.toHaveProperty("save");
    }
    const otherStep = await trial(cached("true", { install: `${INSTALL} again` }));
    expect([hits(otherStep), otherStep.output]).toEqual(["partial", "installed again\n"]);
    expect((await trial('[[check]]\nname = "bare"\nrun = "ls"')).output).toBe("README.md\nlock\n");
  });

  test("a partial hit is saved whole under its own key, without what the run deleted", async () => {
    const files = { lock: "1\n", "pkg/a/x": "", "pkg/it's b/x": "", "pkg/c/x": "" };
    const { trial, land, candidate } = await createCaches(files, settings);
    const rule = { key: ["**/lock"], paths: ["deps", "pkg/*/deps"] };
    const fill = 'mkdir -p deps/old pkg/a/deps && for p in pkg/it*; do mkdir "$p/deps"; done';
    await land(cached(`${fill}; touch deps/kept deps/gone deps/old/f; ln -s kept deps/link`, rule));
    const next = candidate({ "pkg/a/lock": "" });
    const change = "rm -r deps/gone deps/old pkg/a/deps; mkdir deps/old pkg/c/deps; touch deps/old/new";
    expect((await land(cached(change, rule), next)).caches).toEqual([{ paths: rule.paths, hit: "partial" }]);
    const survey = cached("find . -path '*deps*' -printf '%P %y\\n' | sort", rule);
    const saved = await trial(survey, next);
    expect([hits(saved), ...saved.output.trim().split("\n")]).toEqual([
      ...["exact", "deps d", "deps/kept f", "deps/link l", "deps/old d", "deps/old/new f"],
      ...["pkg/c/deps d", "pkg/it's b/deps d"],
    ]);
    expect((await trial(survey)).output).toContain("deps/gone f");
    expect((await trial(survey, candidate({ lock: "3\n" }))).output).toBe(saved.output);
  });

  test("a read-only folder is saved, and stays read-only", async () => {
    const { trial, land } = await createCaches({ lock: "1\n" }, settings);
    const source = cached("stat -c %a deps", { install: `${INSTALL}; touch deps/more; chmod 555 deps` });
    await land(source);
    expect(await trial(source)).toMatchObject({ output: "555\n", caches: [{ hit: "exact" }] });
  });

  test("a link is refused, and tracked files are never cached", async () => {
    const { world, trial, land, candidate } = await createCaches({ lock: "1\n" }, settings);
    const outside = join(world.root, "outside");
    world.write(outside, { "deps/mine": "" });
    const linked = candidate({}, (folder) => {
      symlinkSync(outside, join(folder, "out"));
      world.git(folder, "add", "out");
    });
    const refused = { kind: "refused", error: { code: "cache_path_refused" } };
    for (const paths of [["out"], ["out/deps"], ["out/*"]]) {
      expect((await trial(cached("true", { paths }), linked)).outcome).toMatchObject(refused);
      expect((await trial(cached(`ln -s ${outside} out`, { paths }))).outcome).toMatchObject(refused);
    }
    expect(readdirSync(outside, { recursive: true })).toEqual(["deps", "deps/mine"]);

    const source = cached("ls deps", { install: `ls deps 2>/dev/null; ${INSTALL}` });
    await land(source);
    const vendored = candidate({ "deps/tracked": "" });
    for (const _ of [1, 2]) {
      const { caches, output } = await land(source, vendored);
      expect(output).toBe("tracked\ninstalled\nfrom\ntracked\n");
      expect(caches[0].note).toBe("deps holds tracked files, so it is not cached.");
    }
  });

  test("make is incremental and never stale, on a warm place and on a fresh one", async () => {
    const Makefile = "all: out/a out/b out/c\nout/%: src/%\n\t@mkdir -p out; cp $< $@; echo built $*\n";
    const files = { lock: "1\n", Makefile, "src/a": "a\n", "src/b": "b\n", "src/c": "c\n" };
    const { trial, land, candidate, base, host, record } = await createCaches(files, settings);
    const source = cached("make -s; cat out/*; git status --short -uno", { paths: ["out"] });
    const built = async (commit) => (await trial(source, commit)).output.replaceAll("\n", " ").trim();
    await land(source);
    const edited = candidate({ "src/a": "A\n" });
    expect(await built(edited)).toBe("built a A b c");
    expect(await built(edited)).toBe("built a A b c");
    expect(await built(base)).toBe("a b c");

    // The place has had this `src/b` since before the newer cache was built from another.
    const relocked = candidate({ lock: "2\n", "src/b": "B\n" });
    const reverted = candidate({ lock: "2\n" });
    await trial(source, relocked);
    expect(await built(reverted)).toBe("a b c");
    await land(source, base);
    await land(source, relocked);
    for (const _ of ["warm", "fresh"]) {
      expect(await built(reverted)).toBe("built b a b c");
      expect(await built(relocked)).toBe("a B c");
      await removePlaces(host, record);
    }

    // An output that the saving run did not rebuild must still look out of date.
    const unbuilt = candidate({ lock: "3\n", "src/b": "B\n", "src/c": "C\n" });
    await land(cached("true", { paths: ["out"] }), unbuilt);
    expect(await built(unbuilt)).toBe("built c a B C");
  });
});

test("a file that did not change in the place is still newer than a cache from another tree", async () => {
  const Makefile = "out/v: lib/v link\n\t@mkdir -p out; cat $^ > $@; echo built\n";
  const { world, trial, promote, candidate } = await createCaches({ lock: "", Makefile, x: "x\n", y: "y\n" });
  world.git(world.root, "config", "--global", "protocol.file.allow", "always");
  const lib = world.repository("lib", { v: "1\n" });
  const at = (commit, target) =>
    candidate({ ".gitmodules": '[submodule "lib"]\npath = lib\nurl = ../lib.git\n' }, (folder) => {
      symlinkSync(target, join(folder, "link"));
      world.git(folder, "add", "link");
      world.git(folder, "update-index", "--add", "--cacheinfo", `160000,${commit},lib`);
    });
  const [one, two] = [lib.tip(), lib.push({ v: "2\n" })];
  const [old, saved, relinked] = [at(one, "x"), at(two, "x"), at(two, "y")];
  const source = cached("make -s; cat out/v", { paths: ["out"] });
  await trial(source, saved);
  await trial(source, old);
  await promote(saved);
  expect((await trial(source, old)).output).toBe("built\n1\nx\n");
  expect((await trial(source, saved)).output).toBe("2\nx\n");
  expect((await trial(source, relinked)).output).toBe("built\n2\ny\n");
});

test("another target reads the caches of the rig's branch, and never writes them", async () => {
  const { trial, land, candidate, base } = await createCaches({ lock: "1\n" });
  const source = cached("cat deps/from", { install: INSTALL });
  const [side, next] = [{ target: "release/1" }, candidate({ lock: "2\n" })];
  await land(source);
  expect(hits(await trial(source, base, side))).toBe("exact");
  expect(hits(await land(source, next, side))).toBe("partial");
  expect(hits(await trial(source, next, side))).toBe("exact");
  expect(hits(await trial(source, next))).toBe("partial");
  expect(hits(await trial(source, next, { target: "other" }))).toBe("partial");
});

test("a key follows a link, and one that names no file never skips the toolchain step", async () => {
  const { world, trial, land, candidate } = await createCaches();
  const linked = (text) =>
    candidate({ "real/lock": text }, (folder) => {
      symlinkSync("real/lock", join(folder, "lock"));
      world.git(folder, "add", "lock");
    });
  const source = cached("true", { install: INSTALL });
  await land(source, linked("1"));
  expect(hits(await trial(source, linked("2")))).toBe("partial");
  const mistyped = cached("true", { install: "echo installed", key: ["lokc"] });
  await land(mistyped);
  expect(await trial(mistyped)).toMatchObject({
    output: "installed\n",
    caches: [{ hit: "exact", note: "No file matches the key lokc." }],
  });
});
