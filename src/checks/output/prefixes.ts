// Task runners such as pnpm and turbo put a task's name before each line, and mix the lines of several tasks.
import { NOISE, PROBLEM, TASK_NOISE, TOTAL, WARNING } from "./patterns.ts";

export interface Line {
  /** Empty for a line of no task. */
  readonly task: string;
  /** As the task printed it. */
  readonly text: string;
}

/** `packages/a test:` from pnpm and Bun, `a:test:` from turbo, `a:` from lerna, and `[a]:` from Yarn. */
const PREFIX = /^(?:\[[^\]\sA-Z]+\]:?|[^\sA-Z]\S*(?: \S+)??:)(?= |$)/;

const isKnown = (text: string): boolean =>
  /\w/.test(text) && [NOISE, TASK_NOISE, PROBLEM, TOTAL, WARNING].some((pattern) => pattern.test(text.trim()));

/** Much else ends in a colon. A task's name means nothing itself, and hides some line that does. */
const isTask = (prefix: string, lines: readonly Line[]): boolean =>
  lines.length > 1 && !isKnown(`${prefix} x`) && lines.some(({ text }) => isKnown(text));

/** Puts each task's lines together, where its last one stood. */
export function byTask(printed: readonly string[]): Line[] {
  const tasks = new Map<string, Line[]>();
  const split = printed.map((whole) => {
    const task = PREFIX.exec(whole)?.[0] ?? "";
    const line = { task, text: whole.slice(task.length + 1) };
    if (task && !tasks.get(task)?.push(line)) tasks.set(task, [line]);
    return { whole, line };
  });
  for (const [prefix, lines] of tasks) if (!isTask(prefix, lines)) tasks.delete(prefix);
  return split.flatMap(({ whole, line }) => {
    const lines = tasks.get(line.task);
    if (!lines) return [{ task: "", text: whole }];
    return lines.at(-1) === line ? lines : [];
  });
}

export const withPrefix = ({ task, text }: Line): string => (task ? `${task} ${text}` : text);
