// One call of the agent for one task.

import { openRunLog } from "../checks/output/run-log.ts";
import { policyOf } from "../checks/policy/policy-of.ts";
import { fault } from "../host/errors.ts";
import { makeFolder } from "../host/files/files.ts";
import { type Change, changeById, neededTasksOf, type Task, updateChange, updateTask } from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import type { Workspace } from "../store/repositories/workspaces.ts";
import { runAgent } from "./agents/agent.ts";
import * as cards from "./cards.ts";
import { ChangeFailure, type Conducting } from "./conducting.ts";
import { taskWork } from "./diff.ts";
import { changeFolder } from "./folder.ts";
import { outputFile } from "./output.ts";
import { ancestorsOf } from "./planning/plan.ts";
import { compilePrompt } from "./prompts/context.ts";
import { settingOf } from "./prompts/setting.ts";
import { metered } from "./usage/meter.ts";

async function promptFor({ binding, change }: Conducting, task: Task, workspace: Workspace): Promise<string> {
  const tasks = neededTasksOf(binding.host, change).map((each) => ({
    row: each,
    ...each,
    dependsOn: each.dependsOn,
  }));
  const needed = ancestorsOf({ dependsOn: task.dependsOn }, tasks);
  const commit = `refs/heads/${workspace.branch}`;
  const [setting, policy, dependencies] = await Promise.all([
    settingOf(binding, change.goal, commit, `${task.title}\n${task.objective}`),
    policyOf(binding, commit),
    Promise.all(
      tasks
        .filter(({ key }) => needed.has(key))
        .map(async ({ key, title, row }) => ({
          key,
          title,
          paths: (await taskWork(binding, change, row))?.paths ?? [],
        })),
    ),
  ]);
  return compilePrompt({
    ...{ ...setting, task, dependencies },
    others: tasks.filter(({ key }) => key !== task.key && !needed.has(key)),
    checks: policy.kind === "valid" ? policy.policy.checks : [],
    failure: task.failure,
  });
}

/** Counted before the agent starts, so no crash can get a change past its limit. */
function countCall({ binding: { host }, change, settings }: Conducting, task: Task): Task {
  const limit = settings.changes.agent_calls;
  return database(host).transaction(() => {
    const { agentCalls, callsAtRetry } = changeById(host, change.id) as Change;
    if (agentCalls - callsAtRetry >= limit) throw new ChangeFailure(cards.notBlamed(change, cards.outOfCalls(limit)));
    updateChange(host, change.id, { agentCalls: agentCalls + 1 });
    return updateTask(host, task, { attempts: task.attempts + 1 });
  });
}

/** The agent's exit status is only noted: its files are what is judged. */
export async function attempt(conducting: Conducting, before: Task, workspace: Workspace): Promise<Task> {
  const { binding, granted, settings, change, signal } = conducting;
  const prompt = await promptFor(conducting, before, workspace);
  signal.throwIfAborted();
  const task = countCall(conducting, before);
  makeFolder(changeFolder(binding.host, change.id));
  const log = openRunLog(outputFile(binding.host, task, task.attempts));
  try {
    const result = await metered(binding.host, { changeId: change.id, taskId: task.id }, (onUsage) =>
      runAgent(granted, settings, {
        ...{ workspace, prompt, signal, onUsage, task: task.key, output: log.write },
        role: task.failure === null ? "implement" : "repair",
        timeoutMs: settings.changes.timeout,
      }),
    );
    if (result.kind === "lost")
      throw fault("agent_lost", `The host could not run the agent: ${result.reason}`, "Run `slipway doctor`.");
    if (result.kind !== "exited")
      throw new ChangeFailure(cards.notBlamed(change, cards.outOfTime(settings.changes.timeout)));
    if (result.status !== 0) log.write(Buffer.from(`\n[slipway: the agent exited with status ${result.status}]\n`));
    return task;
  } finally {
    log.close();
  }
}
