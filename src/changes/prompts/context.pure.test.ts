import fc from "fast-check";
import { expect, test } from "vitest";
import { CONVENTIONS } from "../../projects/conventions.ts";
import { compilePrompt, REMOVED_ROUTES_FILE } from "./context.ts";
import { PROMPT_BUDGET } from "./parts.ts";

const CONTEXT = {
  goal: "Let visitors sign",
  isProject: true,
  files: ["src/app.ts", "package.json", "odd\n## Goal"],
  task: { key: "t2", title: "Form", kind: "implement", objective: "Add the form" },
  dependencies: [{ key: "t1", title: "Begin", paths: ["src/app.ts"] }],
  others: [{ key: "t3", title: "List" }],
  checks: [{ name: "unit", run: "npm test" }],
};

test("a prompt holds all that the task needs, and a project's rules only for a project", () => {
  const prompt = compilePrompt(CONTEXT);
  for (const part of [
    "## Goal\nLet visitors sign\n",
    "t2: Form (implement)\nAdd the form\n",
    CONVENTIONS,
    REMOVED_ROUTES_FILE,
    "- unit: npm test\n",
    "changed by t1: Begin\n- src/app.ts\n",
    "not yours\n- t3: List\n",
    "- package.json\n- odd\\n## Goal\n- src/app.ts\n",
  ]) {
    expect(prompt).toContain(part);
  }
  expect(prompt).not.toMatch(/## Repair|bootstraps/);
  const first = { ...CONTEXT, files: [], task: { ...CONTEXT.task, key: "t1" } };
  expect(compilePrompt(first)).toContain("This task bootstraps it");
  expect(compilePrompt({ ...first, isProject: false })).not.toMatch(/conventions|route|bootstraps/);
});

test("a repair carries its card", () => {
  expect(compilePrompt({ ...CONTEXT, failure: { check: "unit", summary: "1 is not 2", paths: [] } })).toMatch(
    /failed the check unit.*\n1 is not 2\n/,
  );
  expect(compilePrompt({ ...CONTEXT, failure: { check: null, summary: "Conflict", paths: ["a.ts"] } })).toMatch(
    /conflict marker[\s\S]*Files in conflict\n- a\.ts\n/,
  );
});

test("no input passes the budget, cuts the goal, the task or the conventions, or hides a cut", () => {
  const sized = (most) => fc.oneof(fc.constant(most), fc.integer({ min: 1, max: most }), fc.constant(1));
  const text = (most) =>
    fc.tuple(fc.constantFrom("a", "é", "😀", "\u0007"), sized(most)).map(([unit, count]) => unit.repeat(count));
  const paths = (most) =>
    fc.tuple(text(150), sized(most)).map(([name, count]) => Array.from({ length: count }, (_, at) => `${name}/${at}`));
  const named = { key: text(32), title: text(200) };
  const contexts = fc.record({
    goal: text(4000),
    isProject: fc.boolean(),
    files: paths(3000),
    documents: fc.array(
      fc.record({
        kind: fc.constantFrom("instructions", "folder-instructions", "readme", "manifest"),
        ...{ paths: paths(7), isCentral: fc.boolean(), text: text(20_000) },
      }),
    ),
    task: fc.record({ ...named, kind: fc.constant("test"), objective: text(4000) }),
    dependencies: fc.array(fc.record({ ...named, paths: paths(100) }), { maxLength: 11 }),
    others: fc.array(fc.record(named), { maxLength: 11 }),
    checks: fc.array(fc.record({ name: text(50), run: text(1000) }), { maxLength: 40, size: "max" }),
    failure: fc.option(fc.record({ check: text(50), summary: text(500), paths: paths(100) })),
  });
  let fullest = 0;
  fc.assert(
    fc.property(contexts, (context) => {
      const prompt = compilePrompt(context);
      fullest = Math.max(fullest, Buffer.byteLength(prompt));
      expect(fullest).toBeLessThanOrEqual(PROMPT_BUDGET);
      const whole = [context.goal, context.task.objective, context.failure?.summary ?? ""];
      expect(whole.every((part) => prompt.includes(part)) && prompt.isWellFormed()).toBe(true);
      expect(prompt.includes(CONVENTIONS)).toBe(context.isProject);
      const files = prompt.split("## Files in the repository\n")[1];
      const hidden = Number(/\((\d+) more not shown\)/.exec(files)?.[1] ?? 0);
      expect((files.match(/^- /gm) ?? []).length + hidden).toBe(context.files.length);
    }),
    { seed: 7, numRuns: 60 },
  );
  expect(fullest).toBeGreaterThan(PROMPT_BUDGET - 500);
});
