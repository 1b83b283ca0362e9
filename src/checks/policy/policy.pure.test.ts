import { expect, test } from "vitest";
import { policy } from "../../../test/world.ts";
import { parsePolicy } from "./policy.ts";

const FULL = `
[toolchain]
run = """
npm ci
npm run build"""
network = true
skip_on_cache_hit = true
writes = "package-lock.json"

[[check]]
name = "test"
run = "npm test"
timeout = "1m 30s"
network = ["Example.test", "*.example.test:8443"]
inputs = ["./src/**", "package*.json"]
retries = 2
writes = ["./gen/**"]
reads_base = true

[[check]]
name = "lint"
run = "npm run lint"

[checkout]
method = "git-worktree"

[[checkout.cache]]
key = "package-lock.json"
paths = ["node_modules/", "packages/*/node_modules"]
workspaces = true
partial = false

[[checkout.cache]]
key = "Cargo.lock"
paths = "target"

[landing]
style = "Squash"
`;

const cache = (path) => `${policy()}[[checkout.cache]]\nkey = "a"\npaths = [${JSON.stringify(path)}]`;
const service = (more = "") => `\n[[service]]\nname = "db"\nrun = "true"\n${more}\n`;
const named = (name) => `[[check]]\nname = ${JSON.stringify(name)}\nrun = "true"\n`;

test("every key is read, and the rest have defaults", async () => {
  expect(await parsePolicy(FULL)).toEqual({
    toolchain: {
      run: "npm ci\nnpm run build",
      timeoutMs: 1_800_000,
      network: true,
      skipOnCacheHit: true,
      writes: ["package-lock.json"],
    },
    checks: [
      {
        name: "test",
        run: "npm test",
        timeoutMs: 90_000,
        network: ["example.test", "*.example.test:8443"],
        inputs: ["src/**", "package*.json"],
        retries: 2,
        writes: ["gen/**"],
        readsBase: true,
      },
      { name: "lint", run: "npm run lint", timeoutMs: 600_000, network: false, retries: 0 },
    ],
    caches: [
      {
        key: ["package-lock.json"],
        paths: ["node_modules", "packages/*/node_modules"],
        workspaces: true,
        partial: false,
      },
      { key: ["Cargo.lock"], paths: ["target"], workspaces: false, partial: true },
    ],
    style: "squash",
  });
  expect(await parsePolicy(policy("true", "network = []"))).toMatchObject({
    checks: [{ network: false }],
    caches: [],
    style: "merge",
  });
  expect(await parsePolicy(`${policy()}[landing]\nstyle = "rebase"`)).toMatchObject({ style: "rebase" });
});

test.each([
  ["", "has no check"],
  ['[[checks]]\nname = "a"\nrun = "true"', 'did you mean "check"?'],
  ['[check]\nname = "a"\nrun = "true"', "write [[check]]"],
  ['[[check]]\nname = "a"', "check[1].run is missing"],
  [policy(" "), "check[1].run is empty"],
  [policy("true", 'image = "node:22"'), "move it above the first table"],
  [policy("true", 'timout = "1m"'), 'did you mean "timeout"?'],
  [policy("true", "timeout = 10"), "with a unit"],
  [policy("true", 'timeout = "0s"'), "more than zero"],
  [policy("true", 'timeout = "25h"'), 'at most "24h"'],
  [policy("true", "retries = 11"), "from 0 to 10"],
  [policy("true", 'network = "false"'), "without quotes"],
  [policy("true", 'network = ["https://example.test/"]'), "without a scheme"],
  [policy("true", 'env = ["TZ=UTC"]'), "env must be a table"],
  [policy("true", "env = { PORT = 5432 }"), "env.PORT must be text in quotes"],
  [policy("true", 'env = { A = "\\u0000" }'), "null character"],
  [policy("true", 'env = { "A;b" = "" }'), "no variable's name"],
  [policy("true", 'env = { "A\\n" = "" }'), "no variable's name"],
  [policy("true", 'env = { PATH = "bin" }'), "export PATH="],
  [policy("true", 'env = { SLIPWAY_BASE = "" }'), "reserved for Slipway"],
  [policy("true", 'env = { LD_PRELOAD = "a.so" }'), "how programs are loaded"],
  [policy("true", 'services = ["db"]'), "no [[service]] has that name"],
  [policy("true", 'services = ["bd"]') + service(), 'The services are "db"'],
  [policy() + service() + service(), 'two services named "db"'],
  [policy() + service("network = true"), "the network of the check"],
  [policy() + service('env = { LD_AUDIT = "a" }'), 'service[1].env has "LD_AUDIT"'],
  [policy("true", "inputs = []"), "inputs is empty"],
  [`${policy()}[checkout]\nmethod = "clone"`, "no method to choose"],
  [`${policy()}[landing]\nstyle = "octopus"`, '"merge" or "squash" or "rebase"'],
  [`${policy()}[[regenerate]]\nrun = "true"`, "regenerate[1].paths is missing"],
  [`${policy()}[[regenerate]]\nrun = "true"\npaths = "../lock"`, 'may not hold ".."'],
  [`${policy()}[[regenerate]]\nrun = "true"\npaths = "a"\nwrites = "b"`, 'is called "paths" here'],
  [named("a") + named("A"), 'two checks named "A"'],
  [named("Toolchain"), "is reserved"],
  [named("policy"), "is reserved"],
  [named("a\nSigned-off-by: b"), "control character"],
  [named("a".repeat(65)), "at most 64"],
  [Array.from({ length: 101 }, (_, index) => named(`c${index}`)).join(""), "at most 100"],
  [cache("/var/cache"), "must be relative"],
  [cache("~/"), "must be relative"],
  [cache("~/../a"), 'may not hold ".."'],
  [cache("~/.npm").replace('"a"', '"~/a"'), "must be relative"],
  [cache("~/.npm").replace(/]$/, ', "deps"]'), "mixes the checkout with the home"],
  [`${cache("~/.npm")}\nworkspaces = true`, "which no workspace has"],
  [cache("a/../b"), 'may not hold ".."'],
  [cache("sub/.GIT/hooks"), 'may not hold ".git"'],
  [cache("d\ufffdps"), "paths[1] holds a character that is not UTF-8"],
  [cache("./"), "not its root"],
  [cache("web\\node_modules"), 'with "/"'],
  [`${policy()}name = `, "not valid TOML at line 4"],
])("mistake %# is refused with its cause", async (source, cause) => {
  await expect(parsePolicy(source)).rejects.toMatchObject({
    exit: 2,
    code: "bad_policy",
    message: expect.stringContaining(cause),
  });
});
