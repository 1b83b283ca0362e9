import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../test/server.ts";
import { createWorld, policy } from "../../test/world.ts";
import { runnerPid } from "../runner-client/summon.ts";

const soon = (read) => expect.poll(read, { timeout: 20_000 });
const codeOf = async (response) => [response.status, (await response.json()).error?.code];

test("every API route needs the token, the server's own Host and Origin, and a small JSON body", async () => {
  const { url, port, token, api, app, send } = await serve(createWorld());
  const headers = { authorization: `Bearer ${token}` };

  const document = await (await send("/openapi.json", { headers })).json();
  expect(document.components.schemas.Project.required).toContain("canonical");
  expect(document.paths["/v1/projects"].post.responses[201].content["application/json"].schema.required).toEqual([
    "data",
  ]);
  for (const [path, methods] of Object.entries({ ...document.paths, "/openapi.json": { get: {} } }))
    for (const method of Object.keys(methods))
      expect(await codeOf(await send(path.replace(/{\w+}/g, "1"), { method }))).toEqual([401, "unauthorized"]);
  for (const authorization of [token, "Bearer", `Bearer ${token}x`])
    expect((await send("/v1/rigs", { headers: { authorization } })).status).toBe(401);

  const rigs = (more) => send("/v1/rigs", { headers: { ...headers, ...more } });
  for (const host of ["example.test", "a.b.localhost", "localhost.example.test"])
    expect(await codeOf(await rigs({ host }))).toEqual([403, "forbidden_host"]);
  for (const origin of ["null", `http://shop.localhost:${port}`, "http://127.0.0.1:1", "https://example.test"])
    expect(await codeOf(await rigs({ origin }))).toEqual([403, "forbidden_origin"]);
  const own = await rigs({ origin: url });
  expect([own.status, own.headers.get("access-control-allow-origin")]).toEqual([200, null]);
  expect((await rigs({ host: `LOCALHOST:${port}` })).status).toBe(200);
  for (const path of ["/v1/rigs", "/", "/openapi.json"])
    expect((await app("shop", path, { headers })).status).toBe(404);

  const page = await send("/");
  expect(page.headers.get("content-security-policy")).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect([page.status, page.headers.get("content-type")]).toEqual([200, "text/html; charset=utf-8"]);

  const post = (body) => fetch(`${url}/v1/projects`, { method: "POST", headers, body, duplex: "half" }).then(codeOf);
  for (const size of [1024 * 1024 + 1, 8 * 1024 * 1024]) {
    expect(await post(" ".repeat(size))).toEqual([413, "body_too_large"]);
    expect(await post(new Blob([" ".repeat(size)]).stream())).toEqual([413, "body_too_large"]);
  }
  expect(await post(" ".repeat(1024 * 1024))).toEqual([400, "bad_request"]);
  expect(await post(new Blob(["{", "}"]).stream())).toEqual([400, "bad_request"]);
  expect(await post("{")).toEqual([400, "bad_json"]);
  for (const body of ["", "null", "[]", '{"name":1,"slug":"ab"}'])
    expect(await post(body)).toEqual([400, "bad_request"]);
  expect(await api("PUT", "/v1/rigs")).toMatchObject({ status: 404, error: { code: "unknown_route" } });
  expect(await api("GET", "/v1/rigs/%E0%A4")).toMatchObject({ status: 404, error: { code: "unknown_rig" } });
});

test("a generated token is private, stays the same, and is printed only in the link", async () => {
  const world = createWorld();
  const first = await serve(world, { env: {} });
  const token = readFileSync(join(world.home, "token"), "utf8").trim();
  expect(statSync(join(world.home, "token")).mode & 0o777).toBe(0o600);
  expect((await first.send("/v1/rigs", { headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
  expect(await world.json(world.root, "serve", "--port", 0)).toMatchObject({ error: { code: "already_serving" } });
  expect(await first.stop("SIGINT")).toEqual({ exit: 0, stdout: `{"data":{"url":"${first.url}"}}\n`, stderr: "" });

  // The link has the address that the name stands for.
  const second = world.run(world.root, ["serve", "--port", first.port, "--host", "127.1"]);
  const [text] = await once(second.child.stdout, "data");
  second.child.kill();
  expect(text).toContain(`${first.url}/#token=${token}`);
  expect((await second).exit).toBe(0);
});

test("a taken or impossible port is refused", async () => {
  const world = createWorld();
  const holder = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void holder.close());
  await once(holder, "listening");
  const refusal = async (port) => await world.json(world.root, "serve", "--port", port);
  expect(await refusal(holder.address().port)).toMatchObject({ exit: 2, error: { code: "port_taken" } });
  expect(await refusal(65536)).toMatchObject({ exit: 2, error: { code: "usage" } });
});

test("it replaces a killed runner but not a stopped one, and its runner never has the token", async () => {
  const world = createWorld();
  const server = await serve(world);
  const { pid } = (await server.api("GET", "/v1/rigs")).data.runner;
  const described = execFileSync("ps", ["eww", "-p", String(pid)], { encoding: "utf8" });
  expect(described).toContain("SLIPWAY_HOME");
  expect(described).not.toContain(server.token);
  process.kill(pid, "SIGKILL");
  await soon(() => runnerPid(world.host()) ?? pid).not.toBe(pid);

  await world.ok(world.root, "stop");
  await world.ok(world.root, "rig", "list");
  expect((await server.api("GET", "/v1/rigs")).data.runner).toBeNull();
  const shop = await world.rig("shop", { "slipway.toml": policy() });
  await shop.work("a", { "a.txt": "a" });
  expect((await world.ok(shop.path, "land", "a")).state).toBe("landed");
  await server.events();
  expect((await server.stop()).exit).toBe(0);
});
