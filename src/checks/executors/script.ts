// What the shell inside an executor runs for a step.
import { shellWord } from "../../host/values/text.ts";
import type { Step } from "./executor.ts";

/** A policy's variables travel as text of the script: in the environment, bubblewrap or strace would have them too. */
export function scriptOf({ run, env }: Pick<Step, "run" | "env">): string {
  const variables = Object.entries(env ?? {}).map(([name, value]) => `${name}=${shellWord(value)}`);
  return variables.length > 0 ? `export ${variables.join(" ")}; ${run}` : run;
}
