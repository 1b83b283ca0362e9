import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseSettings } from "./schema.ts";

const hooksOf = (toml) => parseSettings("config.toml", toml).hook;

test("a hook has defaults, and takes one word for a list", () => {
  expect(hooksOf('[[hook]]\non = "Landed"\nrun = "notify"\n')).toEqual([
    { on: ["landed"], run: ["notify"], timeout: 30_000, retries: 12 },
  ]);
});

test("the manual's examples are valid", () => {
  const page = readFileSync(new URL("../../docs/hooks.md", import.meta.url), "utf8");
  expect([...page.matchAll(/```toml\n([^`]*)```/g)].flatMap(([, toml]) => hooksOf(toml))).toHaveLength(5);
});

test.each([
  ['on = "landed"', "hook[1] needs exactly one of `run`, `url`"],
  ['on = "landed"\nrun = "a"\nurl = "https://example.test/SECRET"', "needs exactly one of"],
  ['run = "a"', "hook[1].on is missing"],
  ['on = []\nrun = "a"', "hook[1].on must name an event"],
  ['on = ["merged"]\nrun = "a"', 'hook[1].on[1] must be "landed" or "failed"'],
  ['on = "landed"\nrun = []', "hook[1].run must name a program"],
  ['on = "landed"\nrun = "curl https://example.test/SECRET"', "hook[1].run must be a list of words"],
  ['on = "landed"\nurl = "example.test/SECRET"', "hook[1].url must be an address"],
  ['on = "landed"\nurl = "https://me:SECRET@example.test/"', "with no user or password"],
  ['on = "landed"\nurl = "https://example.test/SECRET', "is not valid TOML at line 3"],
  ['on = "landed"\nuri = "https://example.test/SECRET"', 'did you mean "url"?'],
  ['on = "landed"\nrun = "a"\ntimeout = "0s"', 'hook[1].timeout must be from "100ms"'],
  ['on = "landed"\nrun = "a"\nretries = -1', "hook[1].retries must be a whole number from 0 to 100"],
])("%j is refused, and no value is repeated", (keys, message) => {
  expect(() => hooksOf(`[[hook]]\n${keys}\n`)).toThrow(message);
  expect(() => hooksOf(`[[hook]]\n${keys}\n`)).not.toThrow("SECRET");
});
