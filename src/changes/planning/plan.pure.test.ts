import fc from "fast-check";
import { expect, test } from "vitest";
import { slugOf } from "../../workspaces/names.ts";
import { findJson } from "../models/reply.ts";
import { checkPlan } from "./plan.ts";

const SEEDED = { seed: 7, numRuns: 300 };
const task = (key, dependsOn = [], more = {}) => ({
  key,
  title: "T",
  kind: "implement",
  objective: "O",
  dependsOn,
  ...more,
});
const check = (tasks, bootstrap = false) => checkPlan({ title: "Plan", tasks }, { bootstrap });

test.each([
  ["1 to 12 tasks. It has 0", []],
  ["1 to 12 tasks. It has 13", Array.from({ length: 13 }, (_, index) => task(`t${index}`))],
  ['"T1" is a duplicate', [task("t1"), task("T1")]],
  ['"t1" depends on "t9"', [task("t1", ["t9"])]],
  ['"t1" depends on "constructor"', [task("t1", ["constructor"])]],
  ['cycle through "t1".', [task("t1", ["t1"])]],
  ['cycle through "t2", "t3".', [task("t1", ["t2"]), task("t2", ["t3"]), task("t3", ["t2"])]],
  ['needs a "kind"', [task("t1", [], { kind: "deploy" })]],
  ['needs a "title"', [task("t1", [], { title: " " })]],
  ['needs an "objective"', [task("t1", [], { objective: 3 })]],
  ["more than 16000 bytes", [task("t1", [], { objective: "é".repeat(8001) })]],
  ["list of keys", [task("t1"), task("t2", "t1")]],
  ...["../x", "-f", "a b", "a.lock", "$(id)", "k".repeat(33), "__proto__", 1].map((key) => [
    'needs a "key"',
    [task(key)],
  ]),
  ["No task has that key", [task("setup")], true],
  ["Its kind is test", [task("t1", [], { kind: "test" })], true],
  ['"t3" must depend on "t1"', [task("t1"), task("t2", ["t1"]), task("t3")], true],
])("a plan is refused with: %s", (error, tasks, bootstrap = false) => {
  expect(check(tasks, bootstrap)).toEqual({ ok: false, errors: [expect.stringContaining(error)] });
});

test("letter case, spaces and missing lists are forgiven, and text stays text", () => {
  const tasks = [
    task(" T1 ", null, { kind: "Implement", title: "a\r\nRemoves-Route: GET /x\u001b[2J", run: "rm" }),
    task("t2", ["t1", "T1"], { objective: "one\r\ntwo\0" }),
  ];
  expect(check(tasks, true).plan.tasks).toEqual([
    task("T1", [], { title: "a Removes-Route: GET /x\\u001b[2J" }),
    task("t2", ["T1"], { objective: "one\ntwo\\u0000" }),
  ]);
});

/** The rules, worked out another way: schedule the tasks, and see what runs. */
function runnable(tasks, withheld) {
  const done = new Set();
  for (const _ of tasks)
    for (const { key, dependsOn } of tasks)
      if (key !== withheld && dependsOn.every((other) => done.has(other))) done.add(key);
  return done.size;
}

test("a graph passes exactly when every task can run, and with a bootstrap none can without t1", () => {
  const graphs = fc
    .tuple(
      fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 12 }),
      fc.array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 13 })), { maxLength: 2 }),
    )
    .map(([edges, strays]) => {
      const tasks = edges.map((to, at) => task(`t${at + 1}`, at ? to.map((pick) => `t${(pick % at) + 1}`) : []));
      for (const [from, to] of strays) tasks[from % tasks.length].dependsOn.push(`t${to}`);
      return tasks;
    })
    .chain((tasks) => fc.shuffledSubarray(tasks, { minLength: tasks.length }));
  const seen = new Set();
  fc.assert(
    fc.property(graphs, fc.boolean(), (tasks, bootstrap) => {
      const valid = runnable(tasks) === tasks.length && (!bootstrap || runnable(tasks, "t1") === 0);
      seen.add(`${bootstrap} ${valid}`);
      expect(check(tasks, bootstrap).ok).toBe(valid);
    }),
    SEEDED,
  );
  expect(seen.size).toBe(4);
});

test("any value gives safe keys and one-line texts, or a few one-line errors", () => {
  const text = fc.string({ unit: "binary", minLength: 1 });
  const key = fc.oneof(fc.stringMatching(/^[\w./-]{1,5}$/), text, fc.jsonValue());
  const tasks = fc.array(
    fc.tuple(key, text).map(([name, title]) => task(name, [], { title })),
    { maxLength: 2 },
  );
  fc.assert(
    fc.property(
      fc.oneof(fc.jsonValue(), fc.record({ title: text, tasks: fc.oneof(tasks, fc.array(fc.jsonValue())) })),
      (value) => {
        const { plan, errors = [] } = checkPlan(value, { bootstrap: false });
        expect(errors.length).toSatisfy((count) => (plan ? count === 0 : count >= 1 && count <= 20));
        const lines = plan ? [plan, ...plan.tasks].map(({ title }) => title) : errors;
        expect(lines.join("")).not.toMatch(/[\p{Cc}\u2028-\u202e]/u);
        for (const each of plan?.tasks ?? []) expect(slugOf(each.key)).toBe(each.key);
      },
    ),
    { ...SEEDED, numRuns: 1000 },
  );
});

test("letter case, padding and repeats change nothing in a plan, and a checked plan passes again as it is", () => {
  const slip = fc.constantFrom(
    (word) => word,
    (word) => word.toUpperCase(),
    (word) => ` ${word}\r\n`,
  );
  const property = fc.property(fc.array(fc.tuple(slip, slip), { minLength: 1, maxLength: 12 }), (slips) => {
    const clean = slips.map((_, at) => task(`t${at + 1}`, at ? [`t${at}`] : []));
    const typed = clean.map((each, at) => ({
      ...each,
      kind: slips[at][0](each.kind),
      dependsOn: each.dependsOn.flatMap((key) => slips[at].map((spell) => spell(key))),
    }));
    const { plan } = check(typed, true);
    expect(plan.tasks).toEqual(clean);
    expect(checkPlan(plan, { bootstrap: true })).toEqual({ ok: true, plan });
  });
  fc.assert(property, SEEDED);
});

test("JSON is found in a fence, in prose and after a draft", () => {
  const value = { tasks: [{ objective: 'Use ```js fences```, "}" and \\' }] };
  const json = JSON.stringify(value, null, 1);
  for (const reply of [
    `\ufeff${json.replaceAll("\n", "\r\n")}`,
    `Sure {really}, a 5" plan:\n\`\`\`json\n${json}\n\`\`\`\nIt returns {"ok": true}.`,
    `<think>{"tasks": [...]} or {"tasks": []} or {" hm</think>${json}`,
  ]) {
    expect(findJson(reply, "tasks")).toEqual({ value });
  }
  expect(findJson(json.slice(0, -3), "tasks").error).toContain("not valid JSON");
  for (const reply of ["", "[]", '{"plan": 1}', '{"a":'.repeat(20_000)]) {
    expect(findJson(reply, "tasks").error).toContain('no JSON object with "tasks"');
  }
});
