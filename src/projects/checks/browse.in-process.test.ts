import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { releasedProject } from "../../../test/releases.ts";
import { temporaryFolderOf } from "../../checks/executors/step-environment.ts";
import { outcomeOf } from "../../checks/output/step-outcome.ts";
import { makeFolder } from "../../host/files/files.ts";
import { screenshotsOf } from "../artifacts.ts";
import { bindProject } from "../find.ts";
import { planBrowser } from "./browse.ts";

test("a card names the screenshot however much the app printed, and a busy machine gives no verdict", async () => {
  const { world, host, project } = await releasedProject();
  const binding = await bindProject(host, project);
  const stage = { folder: join(world.root, "place"), scratch: makeFolder(join(world.root, "scratch")) };
  let runs = 0;
  /** The outcome of a step that prints `said`, leaves `shots` and ends as `result`. */
  async function outcome(result, said, ...shots) {
    const log = join(world.root, `log-${++runs}`);
    const open = async (apart) => async (_step, options) => {
      world.write(temporaryFolderOf(apart), Object.fromEntries(shots.map((name) => [`evidence/${name}`, "PNG"])));
      options.output(Buffer.from(`${said}\n`));
      return result;
    };
    const executor = { path: process.env.PATH, open };
    const request = { binding, executor, base: project.seed, tree: "tree", logFolder: stage.scratch };
    const step = planBrowser(request, project, { draft: () => ({ id: "b", folder: world.root }) });
    const options = { output: (chunk) => appendFileSync(log, chunk) };
    return outcomeOf({ step, stage, log, secrets: [], tries: 1 }, await step.perform({ executor, stage, options }));
  }
  const lastShot = () => screenshotsOf(host, project, "tree").at(-1).path;
  const failed = { kind: "exited", status: 1 };
  const errors = Array.from({ length: 80 }, (_, row) => `Error: no row ${row}\n    at load (worker.js:${row}:1)`);

  const { summary } = await outcome(failed, ["FAIL page /: 500", ...errors].join("\n"), "1-home.png", "failure.png");
  expect(summary).toContain("FAIL page /: 500");
  expect(summary.split("\n").at(-1)).toBe(`Screenshot: ${lastShot()}`);
  expect(lastShot()).toMatch(/failure\.png$/);
  expect((await outcome(failed, "FAIL page /about: it hangs", "1-home.png")).summary).toContain(
    `Screenshot of the last page that worked: ${lastShot()}`,
  );

  for (const result of [{ kind: "exited", status: 4 }, { kind: "timed-out" }])
    expect(await outcome(result, "error: This machine is too busy to judge the app")).toMatchObject({
      kind: "lost",
      error: { code: "run_lost", message: expect.stringContaining("too busy") },
    });
});
