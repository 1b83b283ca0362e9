import { expect, test } from "vitest";
import { policy } from "../../../test/world.ts";
import { parsePolicy } from "../policy/policy.ts";
import { allows, spellHost } from "./host-list.ts";
import { upstreamFor } from "./upstream.ts";

const listOf = async (...entries) =>
  (await parsePolicy(policy("true", `network = ${JSON.stringify(entries)}`))).checks[0].network;

test.each([
  [" A.Test. ", ["a.test:80", "A.TEST.:8443"], ["b.a.test:80", "ba.test:80", "a.test.b.test:80"]],
  ["a.test.:443", ["a.test:443"], ["a.test:80", "a.test:4430"]],
  ["*.a.test", ["b.a.test:80", "c.b.a.test:1"], ["a.test:80", "ba.test:80"]],
  ["bücher.test", ["xn--bcher-kva.test:80"], ["bucher.test:80"]],
  ["127.0.0.1", ["127.0.0.1:80"], ["localhost:80", "127.0.0.10:80", "[::1]:80"]],
  ["[0:0::1]:81", ["[::1]:81"], ["[::1]:80", "127.0.0.1:81"]],
])("%j allows %j and not %j", async (entry, allowed, others) => {
  const list = await listOf(entry);
  const isAllowed = (address) => {
    const [, host, port] = /^(.*):(\d+)$/.exec(address);
    return allows(list, { host: spellHost(host), port: Number(port) });
  };
  expect([...allowed, ...others].filter(isAllowed)).toEqual(allowed);
});

test.each([
  ["https://me:secret@a.test/", 'check[1].network lists "https://a.test/", which is a URL'],
  ["a.test/simple", "has a path"],
  ["127.0.0.0/8", "is a range"],
  ["me@a.test", "has a user name"],
  ["a.test, b.test", "in quotes of its own"],
  [" ", "is empty"],
  ["*", "network = true"],
  ["a.*.test", "is no wildcard"],
  [".a.test", "is no wildcard"],
  ["*.127.0.0.1", "before an address"],
  ["::1", "needs brackets"],
  ["a.test:", "from 1 to 65535"],
  ["a.test:65536", "from 1 to 65535"],
  ["127.1", "no host name"],
  ["a..test", "no host name"],
  ["a\u001b[2J.test", "no host name"],
])("the entry %j is refused with its cause", async (entry, cause) => {
  const error = await listOf("good.test", entry).catch((error) => error);
  expect(error).toMatchObject({ code: "bad_policy", message: expect.stringContaining(cause) });
  expect(error.message).not.toMatch(/\p{Cc}/u);
});

test("the user's own proxy is chosen by kind of request, and left out where they leave it out", () => {
  const via = (variables, host, isHttp = false, npmrc = {}) =>
    upstreamFor({ variables, npmrc }, { host, port: 443 }, isHttp);
  const both = { http_proxy: "plain.test:1", HTTPS_PROXY: "socks5://secure.test:2", NO_PROXY: ".In.test, b.test:443" };
  expect([via(both, "a.test", true), via(both, "a.test"), via(both, "skin.test")]).toEqual([
    "http://plain.test:1",
    "socks5://secure.test:2",
    "socks5://secure.test:2",
  ]);
  expect(["in.test", "a.in.test", "b.test", "localhost"].filter((host) => via(both, host))).toEqual([]);
  expect(via({ ...both, no_proxy: "*" }, "a.test")).toBeUndefined();
  expect(via({}, "a.test", false, { "https-proxy": "false", proxy: "http://npm.test" })).toBe("http://npm.test");
});
