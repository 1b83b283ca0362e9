import { expect, test } from "vitest";
import { WAYS } from "../../../test/caches.ts";
import { check, createTrials } from "../../../test/trials.ts";

/** It fetches each line of `lock` that the home lacks. */
const INSTALL =
  "mkdir -p ~/.store; for a in $(cat lock); do test -e ~/.store/$a || { echo got $a; touch ~/.store/$a; }; done";

const source = (run: string, keys = {}, install = INSTALL) =>
  `[toolchain]\nrun = '${install}'\n${check("test", run, keys)}[[checkout.cache]]\nkey = "lock"\npaths = ["~/.store", "~/.rare"]`;

test.each(WAYS)("a cache in the home spares downloads, in a row and in a graph, with %s", async (_, settings) => {
  const { reusing, candidate, saveCachesOf, world } = await createTrials();
  // A grant is a link in the steps' home.
  world.write(world.env.HOME, { ".rare/file": "" });
  world.settings(`[sandbox]\nread = ["~/.rare"]\n${settings.replace("[sandbox]", "")}`);
  async function land(lock: string, keys = {}) {
    const commit = candidate({ lock });
    const { outcome, output, warnings } = await reusing(source("ls ~/.store; test ! -e .store", keys), commit);
    await saveCachesOf(commit);
    return [outcome.kind, ...warnings, output.replaceAll("\n", " ").trim()];
  }
  expect(await land("a")).toEqual(["passed", "got a a"]);
  expect(await land("a b")).toEqual(["passed", "got b a b"]);
  expect(await land("a b c", { needs: [] })).toEqual(["passed", "got c a b c"]);
  expect(await land("c", { needs: [] })).toEqual(["passed", "a b c"]);
  expect(await land("c")).toEqual(["passed", "a b c"]);
});

test("a failed first policy's downloads serve only a tree that differs in the policy's checks alone", async () => {
  const { reusing, candidate, saveCachesOf } = await createTrials({ lock: "a" });
  async function attempt(policy: string, more = {}) {
    const commit = candidate({ "slipway.toml": policy, ...more });
    return { commit, ...(await reusing(policy, commit)) };
  }
  const passing = source("test ! -e ~/.store/litter", { trace: true });
  const failing = `${passing}\n${check("lint", "touch ~/.store/litter; false", { needs: [] })}`;
  expect(await attempt(failing)).toMatchObject({ outcome: { kind: "failed" }, output: "got a\n" });
  expect((await attempt(source("true", { needs: [] }), { other: "" })).output).toBe("got a\n");
  expect((await attempt(source("true", { needs: [] }, `${INSTALL}; true`))).output).toBe("got a\n");

  // Its one check has a pass that stands.
  const mended = await attempt(passing);
  expect(mended).toMatchObject({ outcome: { kind: "passed" }, output: "" });
  await saveCachesOf(mended.commit);
  expect(await attempt(source("ls ~/.store", { needs: [] }), { other: "" })).toMatchObject({ output: "a\n" });
});
