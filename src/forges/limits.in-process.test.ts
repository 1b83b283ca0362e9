import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { gitHubLimits, gitLabLimits } from "../../test/stand-in/limits.ts";
import { paged, Reply, serve } from "../../test/stand-in/server.ts";
import { createWorld } from "../../test/world.ts";
import { forgePause, pollDelay } from "./budget.ts";
import { connect } from "./connection.ts";

const [MINUTE, TOKEN] = [60_000, "secret-token"];

/** Each call has a connection of its own, as in another process. `pass` moves our clock, and with it the forge's. */
async function setUp(limits, answer: (call) => unknown = () => ({})) {
  const host = createWorld().host();
  const { url, calls } = await serve(answer, limits);
  const site = { kind: "github", url, slug: "a/b", landing: "push", pollMs: 1000 } as const;
  const open = (token = TOKEN, purpose: "poll" | "landing" = "poll") => connect(site, token, host, purpose);
  const call = (path = "v3/x", token = TOKEN, purpose?) =>
    open(token, purpose).fetch(`${url}/api/${path}`, {
      method: path === "graphql" ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}` },
    });
  vi.useFakeTimers({ toFake: ["Date"], now: Math.floor(Date.now() / 1000) * 1000 });
  onTestFinished(() => void vi.useRealTimers());
  return { host, url, calls, open, call, pass: (ms) => vi.setSystemTime(Date.now() + ms) };
}

const paused = (length) => ({ code: "forge_unreachable", message: expect.stringContaining(`pause of ${length},`) });

test("an unchanged reply is free, and never stands for a changed one, a longer list, or the read before a push", async () => {
  const [limits, items] = [gitHubLimits(), [1]];
  const { call, calls } = await setUp(limits, (asked) => {
    const { items: some, link } = paged(asked, items, 30);
    return new Reply(200, some, { link });
  });
  const list = (token?, purpose?) => call("v3/list?per_page=2", token, purpose);
  for (const _ of [1, 2]) expect(await (await list()).json()).toEqual([1]);
  await list(TOKEN, "landing");
  await list("another");
  expect(calls.map(({ headers }) => "if-none-match" in headers)).toEqual([false, true, false, false]);
  expect(limits.log.map(({ isCounted }) => isCounted)).toEqual([true, false, true, true]);
  items.push(2);
  expect(await (await list()).json()).toEqual([1, 2]);
  items.push(3);
  expect((await list()).headers.get("link")).toContain('rel="next"');
});

test.each([
  ["GitHub", gitHubLimits, "core", 5000],
  ["GitLab", gitLabLimits, "api", 7200],
])("on %s a token that runs low polls less, and its last call starts a pause", async (_, meter, name, most) => {
  const limits = meter();
  // The forge's clock is wrong.
  limits.shift(-30 * MINUTE);
  const { host, url, call, calls, open, pass } = await setUp(limits);
  await call("v3/1");
  expect(pollDelay(open().budget, 1000)).toBe(1000);
  pass(20 * MINUTE);
  limits.spend(TOKEN, name, most - 3);
  await call("v3/2");
  expect([TOKEN, "another"].map((token) => pollDelay(open(token).budget, 1000))).toEqual([8000, 1000]);
  await call("v3/3");
  await expect(call()).rejects.toMatchObject(paused("40m"));
  expect(calls).toHaveLength(3);
  expect(forgePause(host, `${url}/a/b.git`)?.until).toBe(new Date(Date.now() + 40 * MINUTE).toISOString());
  expect(forgePause(host, "git@example.test:a/b.git")).toBeNull();
  const folder = join(host.paths.state, "forge-limits");
  expect(
    readdirSync(folder)
      .map((file) => file + readFileSync(join(folder, file)))
      .join(),
  ).not.toContain(TOKEN);
  expect((await call("v3/x", "another")).status).toBe(200);
  pass(40 * MINUTE);
  expect((await call()).status).toBe(200);
});

test("GraphQL's limit comes as a 200 and stops only GraphQL, and a secondary limit doubles its pause", async () => {
  const limits = gitHubLimits();
  const { call, calls, pass } = await setUp(limits);
  limits.spend(TOKEN, "graphql", 5000);
  for (const _ of [1, 2]) await expect(call("graphql")).rejects.toMatchObject(paused("1h"));
  expect([(await call()).status, calls.length]).toEqual([200, 2]);
  limits.most.points = 0;
  for (const minutes of [1, 2, 4]) {
    for (const _ of [1, 2]) await expect(call()).rejects.toMatchObject(paused(`${minutes}m`));
    pass(minutes * MINUTE);
  }
  expect(calls).toHaveLength(5);
});
