import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { DAY, HOUR } from "../../host/values/duration.ts";
import { Events } from "../../http/events.ts";
import * as schemas from "../../http/history-schemas.ts";
import { remoteContext } from "../../operations/context.ts";
import { listSubmissions } from "../../operations/gate/history.ts";
import { database } from "../../store/database/database.ts";
import { moveSubmission } from "../../store/queue/submissions.ts";

/** A rig whose past is written straight into the store, where days of it take no time. */
async function rigWithPast() {
  const world = createWorld();
  const shop = await world.rig();
  const host = world.host();
  const store = database(host);
  const rigId = store.get("SELECT id FROM rigs").id;
  const now = Date.now();
  function submission({ ago = 0, wait = 1000, ...fields } = {}) {
    const source = { rigId, kind: "land", target: "main", item: "item", head: "0".repeat(40), state: "landed" };
    return store.insert("submissions", { ...source, createdAt: now - ago - wait, endedAt: now - ago, ...fields }).id;
  }
  function trial(runs, { ago = 0, ...fields } = {}) {
    const about = { rigId, purpose: "candidate", size: 1, tree: "", base: "", executor: "", confinement: "" };
    const recorded = runs.map(([step, verdict, durationMs = 0]) => ({ step, verdict, durationMs }));
    store.insert("trials", { ...about, runs: recorded, startedAt: now - ago, endedAt: now - ago, ...fields });
  }
  const list = (input) => listSubmissions(remoteContext(host, "shop"), input);
  const ids = async (input) => (await list(input)).submissions.map(({ id }) => id);
  const stats = async (...flags) => schemas.stats.parse(await world.ok(shop.path, "stats", ...flags));
  return { world, shop, host, store, submission, trial, list, ids, stats };
}

const failure = (check, summary) => ({ check, summary, paths: [], code: "check_failed", hint: "" });

test("stats count what ended in the days asked for, and no `check`", async () => {
  const { world, shop, store, submission, stats } = await rigWithPast();
  expect(await stats()).toMatchObject({ days: 7, landed: 0, waitP50Ms: null, waitP95Ms: null, checks: [] });
  for (let wait = 1; wait <= 19; wait++) submission({ wait: wait * 1000 });
  submission({ state: "failed", wait: 60_000, ago: 4 * DAY });
  submission({ wait: 1, lineage: { includedIn: 1 } });
  for (const state of ["conflict", "withdrawn", "error"]) submission({ state, wait: 1 });
  submission({ kind: "check", state: "failed" });
  submission({ ago: 8 * DAY });
  await world.rig("other");
  submission({ rigId: store.get("SELECT id FROM rigs WHERE name = 'other'").id });

  const week = await stats();
  expect(week).toMatchObject({ landed: 20, failed: 1, conflicts: 1, waitP50Ms: 10_000, waitP95Ms: 19_000 });
  expect(week).toMatchObject({ bucket: "day", since: week.series[0].at, series: { length: 7 } });
  expect(week.series.filter(({ waitP50Ms }) => waitP50Ms !== null)).toMatchObject([
    { landed: 0, failed: 1, waitP50Ms: 60_000 },
    { landed: 20, failed: 0, waitP50Ms: 10_000 },
  ]);
  const hours = await stats("--days", 2);
  expect(hours).toMatchObject({ bucket: "hour", landed: 20, failed: 0, series: { length: 48 } });
  expect(Date.parse(hours.series[47].at) - Date.parse(hours.since)).toBe(47 * HOUR);
  expect((await stats("--days", 365)).landed).toBe(21);
  for (const days of ["0", "366", "1.5", "week", ""])
    expect(await world.json(shop.path, "stats", "--days", days)).toMatchObject({
      exit: 2,
      error: { code: "bad_argument" },
    });
});

test("a check's figures reach past the 14 days of logs, count each trial once, and fit a screen", async () => {
  const { world, shop, submission, trial, stats } = await rigWithPast();
  const run = (verdict, ms) => ["test", verdict, ms];
  trial([run("passed", 9000)], { ago: 20 * DAY });
  trial([["toolchain", "passed", 5], run("failed", 100), run("passed", 300)], { flaky: ["test"] });
  trial([run("reused"), ["lint", "reused"]], { flaky: ["test"] });
  trial([run("cancelled", 1), run("lost", 1)]);
  expect((await stats("--days", 30)).checks[0]).toMatchObject({ runs: 3, medianMs: 300 });
  expect((await stats()).checks[0]).toMatchObject({ runs: 2 });
  trial([run("passed", 2000)]);
  expect((await stats()).checks).toEqual([
    { name: "test", runs: 3, failed: 1, reused: 1, flaky: 1, medianMs: 300 },
    { name: "lint", runs: 0, failed: 0, reused: 1, flaky: 0, medianMs: null },
  ]);

  submission();
  trial(Array.from({ length: 1000 }, (_, index) => [`test:packages/${index}`, "passed", index * 10]));
  const { stdout } = await world.run(shop.path, ["stats", "--days", 365]);
  expect(stdout).toMatch(/1 landed.*\nLanded +·+█ .*\nWait +median 1s/);
  expect(stdout).toMatch(/SLOWEST.*\ntest:packages\/999 +10s[\s\S]*and 992 more[\s\S]*FLAKIEST.*\ntest +300ms/);
  expect(stdout.split("\n").length).toBeLessThan(25);
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
});

test("a search takes plain text in any case, and meets every filter", async () => {
  const { submission, list, ids } = await rigWithPast();
  const cafe = submission({ item: "Café-menu", agent: "night-shift", head: "abcdef".padEnd(40, "0") });
  const failed = submission({ state: "failed", failure: failure("Lint", '100% of [a-z]_* isn\'t\n"so"') });
  const conflict = submission({ state: "conflict", agent: "night" });
  const landed = submission({ commit: "fedcba".padEnd(40, "0") });
  const check = submission({ kind: "check", state: "passed" });
  const cases = [
    [{ item: "", agent: "", state: "", q: " ", cursor: "" }, [landed, conflict, failed, cafe]],
    ...["CAFÉ", "cafe\u0301", "SHIFT", "ABCD"].map((q) => [{ q }, [cafe]]),
    ...["lint", "%", "_", "[A-Z]_*", "isn't", '"so"', `#${failed}`].map((q) => [{ q }, [failed]]),
    ...["fedcba0", `${landed}`].map((q) => [{ q }, [landed]]),
    ...["bcdef", "abc", ".*", "check_failed", "' OR 1 --"].map((q) => [{ q }, []]),
    [{ agent: "night" }, [conflict]],
    [{ item: "Café" }, []],
    [{ state: "failed, conflict" }, [conflict, failed]],
    [{ state: "landed", q: "night" }, [cafe]],
    [{ kind: "check" }, [check]],
    [{ kind: "all", item: "item" }, [check, landed, conflict, failed]],
  ];
  for (const [input, expected] of cases) expect(await ids(input), JSON.stringify(input)).toEqual(expected);
  expect(schemas.submissionList.parse(await list({ kind: "all", limit: 2 }))).toMatchObject({
    submissions: [{ kind: "check" }, { kind: "land" }],
  });
  for (const input of [{ state: "landed,lost" }, { cursor: "1e3" }, { limit: 0 }, { limit: 1001 }])
    await expect(list(input)).rejects.toMatchObject({ code: "bad_argument" });
});

test("pages have each match once, whatever arrives between them", async () => {
  const { submission, list } = await rigWithPast();
  const all = Array.from({ length: 12 }, (_, index) => submission({ item: index % 2 ? "odd" : "even" }));
  for (const filter of [{ item: "odd" }, { q: "odd" }]) {
    const first = await list({ ...filter, limit: 3 });
    const expected = all.filter((_, index) => index % 2).reverse();
    all.push(submission({ item: "even" }), submission({ item: "odd" }));
    const rest = await list({ ...filter, limit: expected.length - 3, cursor: first.nextCursor });
    expect([...first.submissions, ...rest.submissions].map(({ id }) => id)).toEqual(expected);
    expect(rest.nextCursor).toBeNull();
  }
});

test("events tell each state once, also of a submission that came and went between two looks", async () => {
  const { host, store, submission } = await rigWithPast();
  submission();
  const client = new PassThrough();
  let text = "";
  client.on("data", (part) => (text += part));
  new Events(host).add(client);
  const id = submission({ state: "queued", endedAt: null });
  for (const state of ["testing", "testing", "failed"]) moveSubmission(host, id, { state });
  await expect
    .poll(() => [...text.matchAll(/^event: submission\ndata: (.*)/gm)].map(([, data]) => JSON.parse(data)))
    .toEqual(["queued", "testing", "failed"].map((state) => ({ type: "submission", rig: "shop", id, state })));
  client.destroy();

  store.insert("stateChanges", { sequence: 20_003, submissionId: id, state: "failed" });
  expect(store.all("SELECT sequence FROM stateChanges")).toEqual([{ sequence: 4 }, { sequence: 20_003 }]);
});
