import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createRawServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { companyProxy, listening } from "../../../test/company-proxy.ts";
import { openStage } from "../../../test/stage.ts";
import { createWorld, policy } from "../../../test/world.ts";
import { throughProxy } from "./proxied-step.ts";
import { hostListSentence } from "./refusals.ts";

test("curl, git and npm reach a listed host through the user's proxy, and the card names a refused one", async () => {
  const world = createWorld();
  const library = world.repository("library");
  world.git(library.canonical, "update-server-info");
  const { url, cert, asked } = await companyProxy(world, (request, response) => {
    const file = join(world.root, "acme", request.url.split("?")[0]);
    const manifest = { name: "left", "dist-tags": { latest: "1.2.3" }, versions: { "1.2.3": { version: "1.2.3" } } };
    if (request.url === "/left") response.end(JSON.stringify(manifest));
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  Object.assign(world.env, { HTTPS_PROXY: url, CURL_CA_BUNDLE: cert, GIT_SSL_CAINFO: cert });
  world.write(world.env.HOME, {
    ".npmrc": `registry=https://packages.example.test/\nhttps-proxy=${url}\ncafile=${cert}\n`,
  });
  const script = `set -e; test -e a || exit 0
    curl -fsS https://PACKAGES.example.test./library.git/HEAD
    git clone -q https://packages.example.test/library.git; cat library/README.md
    npm view --fetch-retries=0 left version
    if { env; cat "$NPM_CONFIG_USERCONFIG"; } | grep hunter2; then exit 9; fi
    curl -s -w '%{http_connect}\\n' https://Other.example.test./ http://packages.example.test/; exit 3`;
  const shop = await world.rig("shop", { "slipway.toml": policy(script, 'network = ["packages.example.test:443"]') });
  const { stdout, stderr, exit } = await world.run((await shop.work("any", { a: "" })).path, ["land"]);
  expect([exit, stdout + stderr]).toEqual([1, expect.stringMatching(/status 3\. It was refused /)]);
  expect(stdout + stderr).toMatch(/refs\/heads\/main\s+library\s+1\.2\.3\s+403\s+Slipway refused packages/);
  expect(stdout + stderr).toContain("refused other.example.test:443, packages.example.test:80, which");
  expect([...asked]).toEqual(["packages.example.test:443 me:hunter2"]);
});

test("a listed loopback host and the step's own servers work side by side, and nothing outlasts the step", async () => {
  const world = createWorld();
  const echo = await listening(createServer((request, response) => request.pipe(response)));
  // This one never hangs up, and learns only by writing that the other end has.
  let isDropped = false;
  const stubborn = await listening(
    createRawServer({ allowHalfOpen: true }, (socket) => {
      socket.on("error", () => (isDropped = true)).resume();
      const timer = setInterval(() => socket.write("held\n"), 10);
      socket.on("close", () => clearInterval(timer));
    }),
  );
  const { run, stage } = await openStage(world, world.repository());
  const own =
    'require("http").createServer((q, r) => r.end("own " + q.url + "\\n")).listen(8080, () => fs.writeFileSync("up", ""))';
  const result = await run(
    `node -e '${own}' & until test -e up; do sleep 0.01; done
    curl -sS 'localhost:8080/a?b' localhost:${echo} 127.0.0.1:8080; curl -sSp localhost:8080/tunnel
    head -c 5000000 /dev/zero > large
    for how in -s -sp; do curl $how --data-binary @large localhost:${echo} | wc -c; done
    curl -spN --http0.9 localhost:${stubborn} > held & until test -s held; do sleep 0.01; done
    curl -s 'http://[::1]:${echo}' $(seq -f http://%g.test 30) >/dev/null`,
    { network: ["localhost"] },
  );
  expect(result.output).toMatch(/^own \/a\?b\nown \/\nown \/tunnel\n5000000\n5000000\n\n\[slipway: refused \[::1\]:/);
  expect([result.status, result.refused.length, result.refused[1]]).toEqual([0, 20, "1.test:80"]);
  await expect.poll(() => isDropped).toBe(true);
  expect(readdirSync(stage.scratch).filter((name) => name.startsWith("proxy-"))).toEqual([]);
  const controller = new AbortController();
  const options = { network: ["a.test"], signal: controller.signal, onOutput: () => controller.abort() };
  expect(await run("curl -s b.test; sleep 60", options)).toMatchObject({ kind: "cancelled" });
});

test("a failure with no refused host still says that the step had only a list", () => {
  expect(hostListSentence({ network: ["a.test"] }, undefined)).toContain("list of hosts, through a proxy");
  expect(hostListSentence({ network: true }, undefined)).toBe("");
});

test("a bridge that does not start gives no outcome, and a deep folder is no obstacle", async () => {
  const scratch = join(createWorld().root, "deep".repeat(30));
  const request = { hosts: ["a.test"], network: { variables: {}, npmrc: {} }, scratch, output() {} };
  const result = await throughProxy(request, async ({ folder }) => {
    expect(readdirSync(folder)).toContain("proxy.sock");
    return { kind: "exited", status: 1 };
  });
  expect(result).toEqual({ kind: "lost", reason: expect.stringContaining("the bridge") });
});
