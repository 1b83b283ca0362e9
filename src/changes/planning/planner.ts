import { EXIT, SlipwayError } from "../../host/errors.ts";
import { clip } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Model } from "../models/model.ts";
import { findJson } from "../models/reply.ts";
import {
  conventionsSection,
  goalSection,
  needsBootstrap,
  PROMPT_BUDGET,
  type Setting,
  section,
} from "../prompts/parts.ts";
import { repositorySections } from "../prompts/repository.ts";
import { BOOTSTRAP_KEY, type CheckedPlan, checkPlan, PLAN_LIMITS, type Plan } from "./plan.ts";

const INSTRUCTIONS = `Split the goal below into tasks for coding agents. Use no tools and change nothing.

Each task goes to one agent, in its own copy of the repository. It starts when all that it depends on have landed.
Tasks that do not depend on each other run at the same time, so give them different files.
Each task must change files, and must leave the repository's checks passing by itself.
Use as few tasks as the goal needs: at least 1, at most ${PLAN_LIMITS.tasks}.

Answer with one JSON object and nothing else:
{"title": "<the change, in a line>", "tasks": [{"key": "t1", "title": "<a line>", "kind": "implement", "objective": "<what to do, in which files, and when it is done>", "dependsOn": []}]}

- Keys are unique: t1, t2, t3 and so on.
- "kind" is implement, test or document.
- "dependsOn" lists keys of other tasks in this plan, and forms no cycle.
`;

const BOOTSTRAP_RULE = `- This project has no package.json yet. ${BOOTSTRAP_KEY} must be an implement task that bootstraps the app as the conventions
  say, and every other task must depend on ${BOOTSTRAP_KEY}, directly or through others.
`;

const ECHO_BYTES = 24 * 1024;

function planPrompt(setting: Setting): string {
  const rules = `${INSTRUCTIONS}${needsBootstrap(setting) ? BOOTSTRAP_RULE : ""}\n`;
  const fixed = rules + goalSection(setting) + conventionsSection(setting) + (setting.feedback ?? "");
  return fixed + repositorySections(setting, PROMPT_BUDGET - Buffer.byteLength(fixed));
}

const listed = (errors: readonly string[]): string => errors.map((error) => `- ${error}`).join("\n");

/** A command or a preset remembers nothing, so the repair turn repeats the question. */
const repairPrompt = (prompt: string, reply: string, errors: readonly string[]): string =>
  prompt +
  section("Your previous answer", clip(reply, ECHO_BYTES)) +
  section("Errors in that answer", `${listed(errors)}\n\nCorrect them all, and answer with the whole plan as JSON.`);

function readPlan(reply: string, setting: Setting): CheckedPlan {
  const found = findJson(reply, "tasks");
  return "error" in found
    ? { ok: false, errors: [found.error] }
    : checkPlan(found.value, { bootstrap: needsBootstrap(setting) });
}

/** Asks once, and once more when the plan breaks a rule. A call that fails is not repeated. */
export async function makePlan(binding: Binding, model: Model, setting: Setting, signal?: AbortSignal): Promise<Plan> {
  const prompt = planPrompt(setting);
  const reply = await model.ask({ binding, role: "plan", prompt, signal });
  const first = readPlan(reply, setting);
  if (first.ok) return first.plan;
  const repaired = await model.ask({
    binding,
    role: "plan",
    prompt: repairPrompt(prompt, reply, first.errors),
    signal,
  });
  const second = readPlan(repaired, setting);
  if (second.ok) return second.plan;
  throw new SlipwayError(
    EXIT.no,
    "bad_plan",
    `The model's plan still broke the rules after one repair:\n${listed(second.errors)}`,
    "A clearer goal may help, or another [model]; see docs/models.md.",
  );
}
