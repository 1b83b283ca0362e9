import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../../test/world.ts";
import { starterPolicy } from "./starter.ts";

/** The packages are local, so that no index is needed. This pytest only imports the one test file. */
const PACKAGES = { leftpad: "", pytest: "import test_app" };
const LOCAL = "--no-index\n--find-links wheels\npytest==0.0.1\n";

// It makes a virtualenv several times, some under the tracer, which takes over a minute of CPU.
test("pip's old virtualenv hides no dropped requirement, once doctor's edit is made", async () => {
  const world = createWorld();
  const files = { "requirements.txt": `${LOCAL}leftpad\n`, "test_app.py": "import leftpad\n" };
  const { source } = starterPolicy({ paths: Object.keys(files), texts: files });
  const wheels = Object.entries(PACKAGES).map(([name, code]) => {
    const [folder, info, wheel] = [join(world.root, name), `${name}-0.0.1.dist-info`, `${name}-0.0.1-py3-none-any.whl`];
    world.write(folder, {
      [`${name}.py`]: code,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 0.0.1\n`,
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      [`${info}/RECORD`]: "",
    });
    execFileSync("python3", ["-m", "zipfile", "-c", wheel, `${name}.py`, info], { cwd: folder });
    return [`wheels/${wheel}`, readFileSync(join(folder, wheel))];
  });
  const earlier = source.replace(/^(partial|needs|trace|audit) = .*\n/gm, "");
  const shop = await world.rig("shop", { ...files, ...Object.fromEntries(wheels), "slipway.toml": earlier });
  const finding = async () =>
    (await world.json(world.root, "doctor")).data.checks.find(({ name }) => name === "policy shop");
  expect(await finding()).toMatchObject({ ok: false, hint: expect.stringContaining("`partial = false`") });

  await world.ok((await shop.work("mend", { "slipway.toml": source })).path, "land");
  expect(await finding()).toBeUndefined();
  const { data } = await world.json((await shop.work("drop", { "requirements.txt": LOCAL })).path, "land");
  expect(data).toMatchObject({ state: "failed", failure: { summary: expect.stringContaining("leftpad") } });
}, 600_000);
