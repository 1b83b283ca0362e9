import { expect, test } from "vitest";
import { openDashboard } from "../../test/dashboard.ts";
import { signals } from "../../test/gates.ts";
import { serve } from "../../test/server.ts";
import { createWorld, policy } from "../../test/world.ts";
import { database } from "../store/database/database.ts";
import { insertSubmission, moveSubmission } from "../store/queue/submissions.ts";
import { insertTrial } from "../store/queue/trials.ts";
import { rigByName } from "../store/repositories/rigs.ts";
import { insertWorkspace } from "../store/repositories/workspaces.ts";

const [MINUTE, DAY] = [60_000, 24 * 3_600_000];

test("the page explains a failed batch, a check, a stop, a long log and a red target", async () => {
  const world = createWorld();
  const outside = signals(world, "[runs]\nmax = 1\n[workspaces]\nspares = 0\n");
  const script = `if [ -e bad ]; then seq 230000; echo 'Error: the end'; exit 1; fi
    if [ -e first ] && [ ! -e second ] || [ -e slow ]; then ${outside.waitFor("go")}; fi`;
  const shop = await world.rig("shop", { "slipway.toml": policy(script) });
  const server = await serve(world);
  const address = `${server.url}/#token=${server.token}`;
  const { page, textOf, inspect, button, panel } = await openDashboard(world, address);
  const main = page.getByRole("main");
  const open = (path = "") => page.goto(`${server.url}/#/rigs/shop${path}`);
  const submit = async (item, file = item) =>
    world.ok((await shop.work(item, { [file]: item })).path, "land", "--no-wait");

  // While a failed batch is searched, each of its members is either running or waiting, and says which.
  await world.ok(shop.path, "pause");
  for (const item of ["first", "bad"]) await submit(item);
  await world.ok(shop.path, "resume");
  await open();
  await textOf(panel("Waiting")).toMatch(/#2 bad waiting .* A batch has failed, and its culprit is being looked for/);
  await textOf(panel("Running")).toMatch(/^Running 1 #1 first testing .*Running test/);

  // A stopped runner.
  await world.ok(world.root, "stop");
  await textOf(main).toMatch(/^shop stopped .* The runner was stopped .* No check is running.* #1 first stopped/);
  await textOf(panel("Candidates")).not.toContain("running");
  await panel("Waiting").getByRole("link", { name: "#1 first" }).click();
  await textOf(main).toMatch(/^#1 first stopped .* slipway wait 1 --rig shop/);
  outside.raise("go");
  await button("Start it").click();
  await textOf(main).toMatch(/^#1 first landed/);
  expect((await world.ok(shop.path, "audit-log")).entries.map(({ tool }) => tool).join()).toBe(
    "pause,resume,start-runner",
  );
  await textOf(panel("Candidates")).toMatch(/#1 first .* landed .* #1 first #2 bad .* failed$/);

  // A log of 1.5 MB shows its end with one answer.
  expect((await world.json(shop.path, "wait", 2)).data.state).toBe("failed");
  const [answer] = await Promise.all([page.waitForResponse(/\/2\/log/), open("/2")]);
  expect((await answer.json()).data).toMatchObject({
    done: true,
    text: expect.stringMatching(/^\d{6}\n.*the end\n$/s),
  });
  await textOf(panel("Log")).toMatch(/The end only.* 230000 Error: the end/);
  expect(
    await page.getByRole("log").evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight),
  ).toBeLessThan(2);

  // A check is marked as one.
  await world.json(shop.path, "check", "bad");
  await open("/submissions");
  await textOf(panel("Submissions")).toMatch(/#3 bad failed check only .* #2 bad failed just now/);
  await open();
  await textOf(panel("Candidates")).toContain("#3 bad check only");
  await textOf(panel("Workspaces")).toContain("bad check only #3 failed");
  expect(await panel("Needs you").locator(".name").allInnerTexts()).toEqual(["#2 bad"]);

  // A failure still needs you once its successor is withdrawn.
  const failure = async () => (await world.ok(shop.path, "status")).submissions.find(({ id }) => id === 2).failure;
  await world.ok(shop.path, "pause");
  const retry = await world.ok(shop.path, "land", "bad", "--no-wait");
  expect((await failure()).hint).toContain(`Submission ${retry.id} has followed it`);
  await textOf(panel("Needs you")).not.toContain("#2 bad");
  await world.ok(shop.path, "withdraw", retry.id);
  expect((await failure()).hint).toContain("Fix it");
  await textOf(panel("Needs you")).toContain("#2 bad");
  // Nor does a submission to another target mend it.
  const store = database(world.host());
  store.update("submissions", retry.id, { state: "landed", target: "other" });
  expect((await server.api("GET", "/v1/rigs/shop/board")).data.unmended).toMatchObject([{ id: 2 }]);
  store.update("submissions", retry.id, { state: "withdrawn", target: "main" });
  await world.ok(shop.path, "resume");

  // Someone else pushes, and breaks the target.
  const sound = shop.tip();
  const broken = shop.push({ bad: "pushed" });
  await textOf(main).toContain(`main at ${broken.slice(0, 7)}`);
  const { id } = await submit("innocent");
  await textOf(page.getByRole("alert")).toMatch(/main itself fails "test" at .* Land a fix/);
  await textOf(panel("Waiting")).toMatch(/innocent held .* It is not to blame: main itself fails “test”/);
  await textOf(panel("Candidates")).toMatch(/The target alone .* to see whether the target is to blame/);
  await inspect("red");
  await world.ok(shop.path, "withdraw", id);
  await textOf(main).toMatch(/^shop red .* main itself fails .* Nothing waits/);
  expect(await world.ok(shop.path, "status")).toMatchObject({ tip: broken, red: { commit: broken, checks: ["test"] } });
  shop.push({ notes: "" });
  await textOf(main).toContain("and has moved since");
  await world.ok((await shop.work("mend", { bad: null })).path, "land");
  await expect.poll(() => main.innerText()).not.toContain("has moved since");
  expect((await world.ok(shop.path, "status")).red).toBeNull();

  // A rewound target needs a person, and no button accepts the loss without asking.
  world.git(shop.canonical, "update-ref", "refs/heads/main", sound);
  const held = (await world.json(shop.path, "land", "innocent")).data;
  await textOf(page.getByRole("alert")).toMatch(/^The target has lost a landing .* was rewound/);
  await textOf(panel("Needs you")).toMatch(/innocent held .* was rewound/);
  await world.ok(world.root, "stop");
  await button("Start it").click();
  await textOf(main).not.toContain("The runner was stopped");
  shop.push({ "slipway.toml": "not toml" });
  await button("Pause").click();
  await button("Resume").click();
  await textOf(page.getByRole("dialog")).toContain("main has lost the landing");
  await button("Accept and resume").click();

  // So does a broken policy.
  await textOf(main).toMatch(/^shop needs you .* The target's slipway.toml is broken .* Needs you .* innocent held/);
  await open(`/${held.id}`);
  await textOf(main).toMatch(/^#\d+ innocent held .* The target's slipway.toml is broken/);

  // Land is offered for a workspace that had no commits, if that may be old news.
  await world.ok(shop.path, "start", "idle");
  await open("/workspaces?q=idle");
  await textOf(panel("Workspaces")).toContain("0 ahead");
  await page.route("**/shop/workspaces", async (route) => {
    const { data } = await server.api("GET", "/v1/rigs/shop/workspaces");
    await route.fulfill({ json: { data: { ...data, mayBeStale: true } } });
  });
  await page.reload();
  await textOf(panel("Workspaces")).toMatch(/0 ahead.* Land/);
  await page.unrouteAll({ behavior: "wait" });
});

/** Records only: landing 10,000 submissions and checking out 300 workspaces would take many minutes. */
function recordPast(host, { id: rigId, path, head }) {
  const store = database(host);
  store.transaction(() => {
    const workspaces = Array.from({ length: 300 }, (_, n) => {
      const [item, agent] = [`item-${n}`, `agent-${n % 30}`];
      const place = { path: `${path}-${item}`, worktree: item, branch: `work/${item}`, port: 20_000 + n };
      return insertWorkspace(host, {
        rigId,
        item,
        agent,
        ...place,
        state: "ready",
        target: "main",
        base: head,
        createdAt: 0,
      });
    });
    for (let n = 0; n < 10_000; n++) {
      const { id: workspaceId, item, agent } = workspaces[n % 300];
      const fields = { rigId, kind: "land", target: "main", item, agent, workspaceId, head, pinned: 0 };
      const { id } = insertSubmission(host, fields);
      const failure = { check: "unit", summary: `Error: case ${n}`, paths: [], code: "check_failed", hint: "Fix it." };
      const hasFailed = n % 13 === 0;
      if (n < 9800)
        moveSubmission(host, id, hasFailed ? { state: "failed", failure } : { state: "landed", commit: head });
      const createdAt = Math.round(Date.now() - 7 * DAY * (1 - n / 10_000) ** 1.2);
      const endedAt = n < 9800 ? createdAt + (2 + Math.floor(n / 1500) + (n % 5)) * MINUTE : null;
      store.update("submissions", id, { createdAt, endedAt });
      if (n % 50 !== 0 || !endedAt) continue;
      const runs = ["unit", "lint", "browser"].map((step, at) => ({
        step,
        verdict: "passed",
        durationMs: 9000 * 3 ** at,
        log: null,
      }));
      const about = { purpose: "candidate", size: 1, tree: head, base: head, executor: "sandbox", confinement: "" };
      const flaky = n % 1000 === 0 ? ["browser"] : [];
      const trial = insertTrial(host, { rigId, submissionId: id, ...about, outcome: "passed", runs, flaky, endedAt });
      store.update("trials", trial.id, { startedAt: createdAt });
    }
  });
}

test("among 10,000 submissions and 300 workspaces, an old failure is found, and Back returns to the same place", async () => {
  const world = createWorld();
  world.settings("[workspaces]\nspares = 0\n");
  const shop = await world.rig("shop");
  await world.ok(shop.path, "pause");
  recordPast(world.host(), rigByName(world.host(), "shop"));
  const server = await serve(world);
  const { page, textOf, inspect, link, panel } = await openDashboard(world, `${server.url}/#token=${server.token}`);
  const names = () => panel("Submissions").locator(".name").allInnerTexts();

  await link("shop").first().click();
  await textOf(panel("Waiting")).toMatch(/^Waiting 200 .* Show 95 more Search all 200$/);
  expect(await page.locator("*").count()).toBeLessThan(1000);
  expect(JSON.stringify(await server.api("GET", "/v1/rigs/shop/board")).length).toBeLessThan(150_000);

  await link("Stats").click();
  await textOf(panel("Flakiest checks")).toMatch(/browser flaky in \d+ of/);
  await inspect("stats");

  await link("Submissions").click();
  await link("Older").click();
  await expect.poll(async () => (await names())[0]).toBe("#9950 item-49");
  await link("#9910 item-9").focus();
  const place = await page.evaluate(() => scrollY);
  expect(place).toBeGreaterThan(1000);
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("heading", { level: 1 })).toBe("#9910 item-9");
  await page.goBack();
  await textOf(page.locator("a:focus")).toBe("#9910 item-9");
  expect(await page.evaluate(() => scrollY)).toBe(place);
  await page.getByRole("searchbox").fill("case 1313");
  await expect.poll(names).toEqual(["#1314 item-113"]);

  await link("Workspaces").click();
  await link("Next").click();
  await textOf(panel("Workspaces")).toContain("51–100 of 300");
  await page.getByRole("searchbox").fill("item-113");
  await link("History of item-113").click();
  await page.getByLabel("State").selectOption("Failed");
  await expect.poll(names).toEqual(["#9114 item-113", "#5214 item-113", "#1314 item-113"]);
  await textOf(panel("Submissions")).toMatch(/#1314 item-113 failed \w+ \d+, \d\d:\d\d .*Mended: it landed as #1614/);
  await inspect("submissions");
  await page.reload();
  await expect.poll(names).toHaveLength(3);
});
