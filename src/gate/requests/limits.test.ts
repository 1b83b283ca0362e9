import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { shiftableClock } from "../../../test/clock.ts";
import { startWatch } from "../../../test/requests.ts";
import { FORGES, POLLS_AN_HOUR, TOKEN } from "../../../test/waiting-requests.ts";
import { createWorld } from "../../../test/world.ts";
import { HOUR, MINUTE } from "../../host/values/duration.ts";

const WAITING = 4;

const isList = ({ call }) => /\/(pulls|merge_requests)$/.test(call.url.pathname);
const isGlance = ({ call }) => call.body.query?.startsWith("query Glance") === true;

/** Time is counted in polls: the watcher's calls for each of its own, and all others for each of the runner's. */
function hourly(log) {
  const each = (calls, isPoll) => calls.filter(({ isCounted }) => isCounted).length / log.filter(isPoll).length;
  const others = log.filter((entry) => !isList(entry));
  return Math.round(POLLS_AN_HOUR * (each(log.filter(isList), isList) + each(others, isGlance)));
}

test.each(["github", "gitlab"])("on %s, waiting is cheap, a pause is obeyed, and no wait is endless", async (kind) => {
  const world = createWorld();
  const clock = shiftableClock(world);
  const { url, slug, limits, limit, open } = await FORGES[kind](world);
  const { log } = limits;
  const pass = (ms) => [clock, limits].map((each) => each.shift(ms));
  world.settings(`[[forge]]\nkind = "${kind}"\nurl = "${url}"\nlabel = "land"\npoll = "100ms"\n`);
  world.write(world.env.HOME, { ".git-credentials": `${url.replace("//", `//gate:${TOKEN}@`)}\n` });
  world.git(world.root, "config", "--global", "credential.helper", "store");
  const path = join(world.root, "shop");
  await promisify(execFile)("git", ["clone", `${url}/${slug}.git`, path], { env: world.env });
  await world.ok(world.root, "rig", "add", path);
  const passCi = Array.from({ length: WAITING }, (_, index) => open(`work-${index}`));
  const status = () => world.ok(path, "status");
  const slowly = { interval: 500, timeout: 200_000 };
  const allWaitFor = (words, count) =>
    expect
      .poll(async () => (await status()).submissions.filter(({ waiting }) => waiting?.message.includes(words)), slowly)
      .toHaveLength(count);
  async function polls(count) {
    const from = log.length;
    await expect.poll(() => log.slice(from).filter(isGlance).length).toBeGreaterThanOrEqual(count);
    return log.slice(from);
  }

  const stopWatch = startWatch(world);
  await allWaitFor("the forge's checks: ci", WAITING);
  await expect.poll(async () => (await status()).reportsBehind).toBeNull();
  await polls(4);
  expect(hourly(await polls(16))).toBeLessThan(1000);

  passCi[WAITING - 1]();
  expect(await world.ok(path, "wait", WAITING)).toMatchObject({ state: "landed", item: `request-${WAITING}` });

  pass(10 * MINUTE);
  limits.spend(TOKEN, limit, 10_000);
  await allWaitFor("the forge's pause to end at", WAITING - 1);
  const { until, message } = (await status()).forgePause;
  expect(message).toContain(`until ${until.slice(0, 10)} ${until.slice(11, 14)}`);
  await world.ok(path, "stop");
  const paused = log.length;
  passCi[0]();
  const waiter = world.run(path, ["wait", 1]);
  const said = [await world.run(path, ["status"]), await world.run(path, ["doctor"])].map(({ stdout }) => stdout);
  expect(said).toEqual([0, 1].map(() => expect.stringContaining(message)));
  expect(await world.json(path, "land", "--request", 2)).toMatchObject({ exit: 4, error: { message } });
  // A branch that was pushed may have a request, which nobody can look for now.
  const own = await world.ok(path, "start", "pushed");
  world.commit(own.path, { pushed: "" });
  await promisify(execFile)("git", ["push", "origin", "HEAD"], { cwd: own.path, env: world.env });
  expect(await world.json(own.path, "land")).toMatchObject({ exit: 4, error: { message } });
  await allWaitFor("the forge's pause to end at", WAITING - 1);
  expect(log).toHaveLength(paused);
  pass(HOUR);
  expect(await waiter).toMatchObject({ exit: 0, stderr: expect.stringContaining("the forge's pause to end at") });
  await allWaitFor("the forge's checks: ci", WAITING - 2);

  pass(2 * HOUR);
  expect((await world.json(path, "wait", 2)).data).toMatchObject({
    state: "withdrawn",
    failure: {
      code: "request_check_timeout",
      summary: expect.stringMatching(/waited 3h .* from: ci\./),
      hint: expect.stringContaining("check_timeout"),
    },
  });
  const { stdout, stderr } = await stopWatch();
  expect(stdout + stderr).toMatch(/asked for a pause of .* UTC[\s\S]*the forge's pause is over/);
});
