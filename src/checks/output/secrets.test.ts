import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";
import { maskingOutput } from "./secrets.ts";

test("however the output is cut into chunks, it is masked as it is whole", () => {
  const secrets = ["abab", "ababé.c", "é.ca"];
  const text = fc.array(fc.constantFrom(...secrets, "a", "b", "ab", "é", ".c", "\n")).map((parts) => parts.join(""));
  const property = fc.property(text, fc.integer({ min: 1, max: 9 }), (whole, size) => {
    const [bytes, chunks] = [Buffer.from(whole), []];
    const output = maskingOutput(secrets, (chunk) => chunks.push(chunk));
    for (let at = 0; at < bytes.length; at += size) output.write(bytes.subarray(at, at + size));
    if (whole.endsWith("\n")) expect(Buffer.concat(chunks).at(-1)).toBe(10);
    output.end();
    expect(Buffer.concat(chunks).toString()).toBe(whole.replace(/ababé\.c|é\.ca|abab/g, "***"));
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

test("a granted secret is in no card, log, diff or set-up output", async () => {
  const world = createWorld();
  world.settings('[sandbox]\nenv = ["TOKEN"]\n');
  Object.assign(world.env, { TOKEN: "hunter2-swordfish" });
  const inParts = 'printf "part %.7s" $TOKEN; sleep 0.1; echo $TOKEN | cut -c8-';
  const run = `${inParts}; test ! -e leak || echo $TOKEN >> README.md; test ! -e bad`;
  const shop = await world.rig("shop", { "slipway.toml": `[toolchain]\nrun = 'echo "set $TOKEN"'\n${policy(run)}` });
  const setUp = await world.run(shop.path, ["start", "ready", "--setup"]);
  expect(setUp.stdout + setUp.stderr).toContain("set ***");

  const bad = await world.json((await shop.work("bad", { bad: "" })).path, "land");
  expect(bad.data.failure.summary).toContain("part ***");
  expect((await world.ok(shop.path, "log", bad.data.id)).log).toMatch(/set \*\*\*.*part \*\*\*/s);
  const { path } = await shop.work("leak", { leak: "" });
  const leak = await world.json(path, "check", "--apply");
  expect(leak.data.failure.summary).toMatch(/cannot be applied.*\n\+\*\*\*/s);
  expect(world.git(path, "status", "--short")).toBe("");

  const logs = join(world.host().paths.logs, "trials");
  const files = readdirSync(logs, { recursive: true, encoding: "utf8" }).filter((name) => name.includes("."));
  const kept = files.map((name) => readFileSync(join(logs, name), "utf8")).join("");
  expect(kept).toContain("+***");
  expect(kept).not.toContain("swordfish");
});
