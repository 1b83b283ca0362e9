// A step runs the versions that the tree pins, as a shell in a workspace would, or it does not run.
import { lstatSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { fault, refusal } from "../../../host/errors.ts";
import { MINUTE } from "../../../host/values/duration.ts";
import { clip, digest, printable, shellWord } from "../../../host/values/text.ts";
import type { RecordedEnvironment } from "../../../rigs/environment.ts";
import { stampOf } from "../../verdicts/programs.ts";
import { type Executor, inCommon, type RunStep, type Stage } from "../executor.ts";
import { executorFor } from "../for-policy.ts";
import { stageFile } from "../step-environment.ts";
import type { Homes } from "./in-use.ts";
import { type Manager, managersAt } from "./managers.ts";

/** The folder that the manager puts first on `PATH`, if any. It reads the tree, so it runs as a step. */
async function ask(run: RunStep, { name, ask: script, install }: Manager): Promise<string[]> {
  let [said, printed] = ["", ""];
  const result = await run(
    { run: script, timeoutMs: 5 * MINUTE, network: false },
    {
      output: (chunk) => (said = clip(said + chunk.toString(), 500)),
      stdout: (chunk) => (printed = clip(printed + chunk.toString(), 4096)),
    },
  );
  if (result.kind !== "exited") {
    const reason = result.kind === "lost" ? result.reason : "it did not end.";
    throw fault("run_lost", `${name} could not be asked for the pinned versions: ${reason}`, "Run `slipway doctor`.");
  }
  if (result.status === 0) return isAbsolute(printed) ? [dirname(printed.trim())] : [];
  throw refusal(
    "version_not_installed",
    `${name} has not installed a version that is pinned, and no other may stand in for it.\n${printable(said.trim())}`,
    `Run \`${install}\` in the workspace, or correct the pin. Then try again.`,
  );
}

async function openStage(executor: Executor, managers: readonly Manager[], stage: Stage): Promise<RunStep> {
  const files = managers
    .flatMap(({ files = {} }) => Object.entries(files))
    .map(([name, text]) => [name, stageFile(stage, `${name}.toml`, text)] as const);
  const run = await executor.open({
    ...stage,
    shown: [...(stage.shown ?? []), ...managers.flatMap(({ shown }) => shown), ...files.map(([, file]) => file)],
    env: Object.assign({}, ...managers.map(({ variables }) => variables), Object.fromEntries(files), stage.env),
  });
  const isThere = (name: string): boolean => !!lstatSync(join(stage.folder, name), { throwIfNoEntry: false });
  async function askAll(): Promise<string[]> {
    const folders: string[] = [];
    for (const manager of managers) if (manager.pins?.some(isThere) ?? true) folders.push(...(await ask(run, manager)));
    return folders;
  }
  let asked: Promise<string[]> | undefined;
  // Not before the first step: a config can run commands, and what those rewrite must be seen.
  return async (step, options) => {
    asked ??= inCommon(stage, "pinned versions", askAll);
    const first = (await asked).map((folder) => `export PATH=${shellWord(folder)}:"$PATH"; `);
    return run({ ...step, run: first.join("") + step.run }, options);
  };
}

export function withPinnedVersions(chosen: Executor, homes: Homes, recorded: RecordedEnvironment, userHome: string) {
  const forPolicy: Executor["forPolicy"] = async (needs) => {
    const executor = await executorFor(chosen, needs);
    const installing = needs.toolchain?.run.replace(/(^|\s)#.*/g, "") ?? "";
    // An image has its own tools, and so has a toolchain step that installs them.
    const managers = executor.image
      ? []
      : managersAt(homes, recorded, userHome).filter(({ install }) => !installing.includes(install));
    if (managers.length === 0) return executor;
    const state = managers.map(({ name, shown, files }) => [name, shown.map(stampOf), files]);
    return {
      ...executor,
      forPolicy: undefined,
      grants: digest([executor.grants, state]),
      open: (stage) => openStage(executor, managers, stage),
    };
  };
  return { ...chosen, forPolicy };
}
