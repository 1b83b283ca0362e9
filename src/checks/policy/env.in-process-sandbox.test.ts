import { expect, test } from "vitest";
import { createTrials } from "../../../test/trials.ts";
import { policy } from "../../../test/world.ts";

test("`env` is text for its own step alone, and a change renews the verdict and the cache", async () => {
  const { reusing, saveCachesOf, base } = await createTrials({ lock: "1\n" });
  // Process 1 has the environment that bubblewrap was started with.
  const run = 'printenv ODD LANG; cat deps/made; echo "[$FLAVOUR]"; ! grep -q ODD= /proc/1/environ';
  const source = (flavour: string, env: string) => `[toolchain]
    run = "mkdir -p deps; echo $FLAVOUR > deps/made"
    env = { FLAVOUR = "${flavour}" }
    skip_on_cache_hit = true
    ${policy(run, `env = { ${env} }`)}
    [[checkout.cache]]
    key = "lock"
    paths = "deps"`;
  const odd = `ODD = "$HOME 'a' \`id\`\\n~"`;
  expect(await reusing(source("mint", `${odd}, LANG = "C"`))).toMatchObject({
    outcome: { kind: "passed" },
    output: "$HOME 'a' `id`\n~\nC\nmint\n[]\n",
  });
  await saveCachesOf(base);
  const ran = async (...args: [string, string]) => Object.keys((await reusing(source(...args))).ran);
  expect(await ran("mint", `LANG = "C", ${odd}`)).toEqual([]);
  expect(await ran("mint", odd)).toEqual(["test"]);
  expect(await ran("lime", odd)).toEqual(["toolchain", "test"]);
});
