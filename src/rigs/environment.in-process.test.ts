import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, ENTRY } from "../../test/world.ts";
import { createHost } from "../host/host.ts";
import {
  forgetEnvironment,
  hasEnvironment,
  recordEnvironment,
  recordedEnvironment,
  refreshGrants,
} from "./environment.ts";

function setUp() {
  const world = createWorld();
  const rig = { id: 7, path: join(world.root, "rig"), client: join(world.root, "client") };
  const hostWith = (env) => createHost({ env: { ...world.env, ...env }, entry: ENTRY });
  return { world, rig, hostWith, recorded: () => recordedEnvironment(world.host(), rig) };
}

test("PATH loses what a checkout could supply, and keeps toolchains that were cloned", async () => {
  const { world, rig, hostWith, recorded } = setUp();
  world.write(world.root, { "other/.git/HEAD": "", "user/.git/HEAD": "", "user/.pyenv/.git/HEAD": "" });
  const at = (path) => join(world.root, path);
  const kept = [at("user/.pyenv/shims"), at("user/bin"), "/usr/bin"];
  const dropped = ["rig/bin", "client/bin", "other/.venv/bin", "slipway/x", "a/node_modules/.bin/"].map(at);
  await recordEnvironment(hostWith({ PATH: ["", ".", "bin", ...dropped, ...kept, "/usr/bin/"].join(":") }), rig);
  expect(recorded().path).toBe(kept.join(":"));
  expect(recorded().toolchains).toEqual({ PYENV_ROOT: at("user/.pyenv") });
  expect(statSync(join(world.home, "environments/7.json")).mode & 0o777).toBe(0o600);
  forgetEnvironment(world.host(), rig);
  expect(hasEnvironment(world.host(), rig)).toBe(false);
});

test("registries are recorded without their tokens", async () => {
  const { world, rig, hostWith, recorded } = setUp();
  world.write(world.env.HOME, {
    ".npmrc":
      '\uFEFF@a:registry = "https://u:SECRET@a.test/"\r\n\r\ncafile=~/ca.pem\r\n//a.test/:_authToken=SECRET\r\n',
    ".config/pip/pip.conf": "[global]\nindex-url = https://SECRET@b.test/simple\n",
  });
  await recordEnvironment(hostWith({ NPM_TOKEN: "SECRET", no_proxy: "c.test" }), rig);
  expect(recorded().network).toMatchObject({
    npmrc: { "@a:registry": "https://a.test/", cafile: join(world.env.HOME, "ca.pem") },
    variables: { PIP_INDEX_URL: "https://b.test/simple", no_proxy: "c.test" },
  });
  expect(JSON.stringify(recorded())).not.toContain("SECRET");
});

test("a refresh changes the granted values and nothing else", async () => {
  const { world, rig, hostWith, recorded } = setUp();
  world.settings('[sandbox]\nenv = ["KEPT", "RENEWED", "REVOKED"]');
  await recordEnvironment(hostWith({ PATH: "/usr/bin", KEPT: "1", RENEWED: "1", REVOKED: "1" }), rig);
  world.settings('[sandbox]\nenv = ["KEPT", "RENEWED"]');
  await refreshGrants(hostWith({ PATH: "/bin", RENEWED: "2", REVOKED: "2" }), rig);
  expect([recorded().path, recorded().granted]).toEqual(["/usr/bin", { KEPT: "1", RENEWED: "2" }]);
});
