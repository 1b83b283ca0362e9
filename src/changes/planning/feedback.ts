// What the planner is told when a person has sent its plan back.
import { clip } from "../../host/values/text.ts";
import type { Change } from "../../store/apps/changes.ts";
import { section } from "../prompts/parts.ts";

const PLAN_BYTES = 12 * 1024;
/** The newest round comes first, and fits whole. */
const FEEDBACK_BYTES = 17 * 1024;

export function feedbackSections({ earlierPlan, feedback }: Pick<Change, "earlierPlan" | "feedback">): string {
  if (!earlierPlan) return "";
  // Only the objectives are cut, so that every task can be named.
  const share = Math.floor(PLAN_BYTES / earlierPlan.tasks.length);
  const tasks = earlierPlan.tasks.map((task) => ({ ...task, objective: clip(task.objective, share) }));
  const rounds = feedback.map(({ text }, index) => `Round ${index + 1}:\n${text.replace(/^/gm, "> ")}`).reverse();
  const order = "The goal's author sent that plan back. Answer with a whole new plan that follows every round below.";
  return (
    section("Your earlier plan", JSON.stringify({ ...earlierPlan, tasks })) +
    section("Feedback", `${order} The newest comes first, and overrules.\n${clip(rounds.join("\n"), FEEDBACK_BYTES)}`)
  );
}
