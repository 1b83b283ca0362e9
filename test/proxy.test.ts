import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chooseModel } from "../src/changes/models/model.ts";
import { callHook } from "../src/hooks/call.ts";
import { proxyFor } from "../src/host/proxy.ts";
import { parseSettings } from "../src/settings/schema.ts";
import { companyProxy } from "./company-proxy.ts";
import { createWorld } from "./world.ts";

test("the variables choose a proxy as they do for git", () => {
  const via = (env, address = "https://api.example.test/x") => proxyFor(env, address)?.host;
  const both = { HTTPS_PROXY: "secure.test:1", http_proxy: "http://plain.test:2" };
  expect([via(both), via(both, "http://example.test"), via({ ...both, https_proxy: "lower.test:3" })]).toEqual([
    "secure.test:1",
    "plain.test:2",
    "lower.test:3",
  ]);
  for (const exempt of ["example.test", "a.test, .EXAMPLE.test", "api.example.test:443", "*"])
    expect([via({ ...both, NO_PROXY: exempt }), via({ ...both, no_proxy: exempt })]).toEqual([undefined, undefined]);
  expect(via({ ...both, NO_PROXY: "ample.test,example.test:80" })).toBe("secure.test:1");
  expect(via(both, "http://localhost:11434")).toBeUndefined();
  const inside = { ...both, NO_PROXY: "10.0.0.0/8,fd00::/8,2001:db8::1,192.0.2.0/99" };
  const hosts = ["10.1.2.3", "[fd00::7]", "[2001:db8::1]", "192.0.2.1", "[2001:db8::2]"];
  expect(hosts.filter((host) => via(inside, `https://${host}`))).toEqual(hosts.slice(3));
  expect(proxyFor({ HTTPS_PROXY: "me:100%%40@a.test" }, "https://example.test").password).toBe("100%25%40");
  for (const wrong of ["socks5://me:hunter2@a.test", "http://me:hunter2#@a.test"])
    expect(() => via({ HTTPS_PROXY: wrong })).toThrow(/^HTTPS_PROXY does not hold the address of an HTTP proxy\.$/);
});

test("forge calls, model calls and webhooks go through the proxy, whose password is never shown", async () => {
  const world = createWorld();
  world.git(world.repository().canonical, "update-server-info");
  const choices = [{ index: 0, message: { role: "assistant", content: "A plan" }, finish_reason: "stop" }];
  const { url, cert, asked, logins } = await companyProxy(world, (request, response) => {
    const file = join(world.root, request.url.split("?")[0]);
    const json = (body) => response.setHeader("content-type", "application/json").end(JSON.stringify(body));
    if (request.method === "POST") json({ choices });
    else if (request.url.startsWith("/api/")) json({ number: 7, title: "Tax", state: "open", user: null, labels: [] });
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  Object.assign(world.env, { https_proxy: url, HTTP_PROXY: url, GIT_SSL_CAINFO: cert, GH_TOKEN: "token" });
  world.settings('[[forge]]\nkind = "github"\nurl = "https://packages.example.test"\n');
  const { path } = await world.ok(world.root, "rig", "add", "https://packages.example.test/acme/shop.git");
  const start = (env, issue = 8) =>
    world.run(path, ["start", "--issue", issue], { env: { NODE_EXTRA_CA_CERTS: cert, ...env } });
  expect(await start({}, 7)).toMatchObject({ exit: 0, stdout: expect.stringContaining("issue-7-tax") });
  for (const [env, words] of [
    [{ NODE_EXTRA_CA_CERTS: "" }, "SELF_SIGNED"],
    [{ https_proxy: url.replace("me:", "you:") }, "407"],
    [{ https_proxy: url.replace("me:", "cut:") }, "closed"],
  ]) {
    const { exit, stderr } = await start(env);
    expect([exit, stderr]).toEqual([4, expect.stringMatching(`through the proxy at 127.0.0.1:.*${words}`)]);
    expect(stderr).not.toContain("hunter2");
  }
  expect(logins.filter((login) => login.startsWith("cut:"))).toHaveLength(4);

  const model = '[model]\nprovider = "openai-compatible"\nname = "m"\nbase_url = "http://packages.example.test/v1"';
  expect(await chooseModel(world.host(), parseSettings("", model)).ask({ role: "plan", prompt: "Hi" })).toBe("A plan");
  const hook = { url: "http://packages.example.test/hook", timeout: 30_000 };
  expect(await callHook(world.host(), hook, "{}", { cwd: path, env: {} })).toBeUndefined();
  for (const route of ["v1/chat/completions", "hook"])
    expect(asked).toContain(`http://packages.example.test/${route} me:hunter2`);
});
