import { expect, test } from "vitest";
import { modelCommand } from "../../../test/model-server.ts";
import { createWorld } from "../../../test/world.ts";
import { CONVENTIONS } from "../../projects/conventions.ts";
import { loadSettings } from "../../settings/settings.ts";
import { chooseModel } from "../models/model.ts";
import { PROMPT_BUDGET } from "../prompts/parts.ts";
import { makePlan } from "./planner.ts";

const task = (key, dependsOn = []) => ({ key, title: "T", kind: "implement", objective: "O", dependsOn });
const GOOD = { title: "Book", tasks: [task("t1"), task("t2", ["t1"])] };
const LOOSE = { title: "Book", tasks: [task("t1"), task("t2")] };

test("a plan gets exactly one repair turn, which carries the errors", async () => {
  const world = createWorld();
  async function plan(replies, setting) {
    const model = modelCommand(world, replies);
    world.settings(model.settings);
    const chosen = chooseModel(world.host(), await loadSettings(world.host()));
    const whole = { goal: "A guest book", files: ["README.md", "ui/package.json"], isProject: true, ...setting };
    const result = await makePlan(undefined, chosen, whole).catch((error) => error);
    return { result, prompts: model.calls().map(({ prompt }) => prompt) };
  }

  const repaired = await plan([LOOSE, `Here:\n\`\`\`json\n${JSON.stringify(GOOD)}\n\`\`\``]);
  expect(repaired.result).toEqual(GOOD);
  const [first, second, third] = repaired.prompts;
  for (const part of ["A guest book", "- README.md\n", CONVENTIONS, "no package.json yet"])
    expect(first).toContain(part);
  for (const part of [first, JSON.stringify(LOOSE), '"t2" must depend on "t1"']) expect(second).toContain(part);
  expect(third).toBeUndefined();

  const failed = await plan(["I cannot help.", LOOSE, GOOD]);
  expect(failed.result).toMatchObject({
    code: "bad_plan",
    exit: 1,
    message: expect.stringContaining('"t2" must depend'),
  });
  expect(failed.prompts).toEqual([first, expect.stringContaining("no JSON object")]);

  const withApp = await plan([LOOSE], { files: ["package.json"] });
  expect(withApp).toEqual({ result: LOOSE, prompts: [expect.not.stringContaining("no package.json yet")] });

  const files = [...Array.from({ length: 20_000 }, (_, at) => `src/deep/${at}.c`), "Makefile"];
  const rig = await plan([LOOSE], { isProject: false, files });
  expect(rig).toEqual({ result: LOOSE, prompts: [expect.not.stringContaining("conventions")] });
  expect(rig.prompts[0]).toContain("repository\n- Makefile\n");
  expect(Buffer.byteLength(rig.prompts[0])).toBeLessThanOrEqual(PROMPT_BUDGET);
});
