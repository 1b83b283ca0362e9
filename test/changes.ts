import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { createChange } from "../src/changes/create.ts";
import { readOutput } from "../src/changes/output.ts";
import { changeView } from "../src/changes/view.ts";
import { waitForChange } from "../src/changes/wait.ts";
import { liveProcesses } from "../src/host/processes/processes.ts";
import { bind } from "../src/rigs/binding.ts";
import { runnerPid } from "../src/runner-client/summon.ts";
import { changeById } from "../src/store/apps/changes.ts";
import { allRigs } from "../src/store/repositories/rigs.ts";

/** `planOf({ t1: [], t2: ["t1"] })`: each key with the keys that it depends on. */
export const planOf = (graph, title = "Do the work") => ({
  title,
  tasks: Object.entries(graph).map(([key, dependsOn]) => ({
    key,
    title: `Step ${key}`,
    kind: "implement",
    objective: `Carry out ${key}.`,
    dependsOn,
  })),
});

/** Keeps its prompt in $PROMPT, and runs the script for its task and role, or else writes `<task>.txt`. */
const AGENT = `PROMPT=$(cat); here=$(dirname "$0")
echo "$SLIPWAY_ROLE $SLIPWAY_TASK"
for script in "$here/$SLIPWAY_TASK.$SLIPWAY_ROLE" "$here/$SLIPWAY_TASK.implement"; do
  [ -f "$script" ] && { . "$script"; exit; }
done
echo "$SLIPWAY_TASK" > "$SLIPWAY_TASK.txt"
`;

const MODEL = `cat > "$(dirname "$0")/$SLIPWAY_ROLE.prompt"; cat "$(dirname "$0")/$SLIPWAY_ROLE.json"\n`;

/**
 * Sets a scripted agent and model, both real subprocesses. Call it again to change them.
 * `tasks` has shell for a key, or `{ implement, repair }`. `agent` and `more` are lines for the settings.
 */
export function scripted(
  world,
  { plan = planOf({ t1: [] }), tasks = {}, ranking = [0, 1, 2, 3], agent = "", more = "" } = {},
) {
  const folder = join(world.root, "scripted");
  mkdirSync(folder, { recursive: true });
  const scripts = Object.entries(tasks).flatMap(([key, roles]) =>
    Object.entries(typeof roles === "string" ? { implement: roles } : roles).map(([role, sh]) => [
      `${key}.${role}`,
      sh,
    ]),
  );
  world.write(folder, {
    "agent.sh": AGENT,
    "model.sh": MODEL,
    "plan.json": JSON.stringify(plan),
    "rank.json": JSON.stringify({ ranking }),
    ...Object.fromEntries(scripts),
  });
  world.settings(`${more}
[agent]
command = ["sh", "${folder}/agent.sh"]
read = ["${folder}"]
${agent}
[model]
command = ["sh", "${folder}/model.sh"]
`);
  return { folder, raise: (name) => world.write(folder, { [name]: "" }) };
}

/** Shell that holds a scripted agent until the test calls `raise(name)`. */
export const until = (name) => `while [ ! -e "$here/${name}" ]; do sleep 0.05; done`;

/** Creates a change in the test's own process, and gives ways to follow it. */
export async function startChange(world, rigName, goal = "Do the work", host = world.host()) {
  const rig = allRigs(host).find(({ name }) => name === rigName);
  const binding = await bind(host, rig);
  const { id } = (await createChange(binding, { goal })).change;
  const row = () => changeById(host, id);
  const view = () => changeView(host, row());
  const output = (key) => readOutput(host, row(), key).text;
  return {
    ...{ id, host, binding, row, view, output },
    ended: () => waitForChange(host, id),
    /** Waits until a task's agent has printed this. */
    printed: (key, text) => expect.poll(() => view().failure?.summary ?? output(key)).toContain(text),
  };
}

/** Ends the runner and the conductor of the test's own home, as a crash would. */
export async function crash({ host, id }) {
  const lock = join(host.paths.locks, `change-${id}.lock`);
  const runner = runnerPid(host);
  const holders = (await liveProcesses(host)).filter(({ paths }) => paths.includes(lock)).map(({ pid }) => pid);
  expect(holders).not.toEqual([]);
  for (const pid of new Set([runner, ...holders])) process.kill(pid, "SIGKILL");
}
