// What a plan is, and the rules that code holds a model's plan to.
import { clip, oneLine, printable } from "../../host/values/text.ts";
import { TASK_KINDS } from "../../store/apps/changes.ts";

export interface PlannedTask {
  /** Safe in a ref, a path and a variable, and unique in any letter case. */
  readonly key: string;
  /** One line. */
  readonly title: string;
  readonly kind: (typeof TASK_KINDS)[number];
  readonly objective: string;
  readonly dependsOn: readonly string[];
}

export interface Plan {
  /** One line. */
  readonly title: string;
  readonly tasks: readonly PlannedTask[];
}

export type CheckedPlan =
  { readonly ok: true; readonly plan: Plan } | { readonly ok: false; readonly errors: readonly string[] };

export const PLAN_LIMITS = { tasks: 12, keyLength: 32, titleBytes: 200, objectiveBytes: 16_000 } as const;
export const BOOTSTRAP_KEY = "t1";

const KEY = /^[a-z\d]+([-_][a-z\d]+)*$/i;
const MOST_ERRORS = 20;

type Complain = (error: string) => void;

const fieldsOf = (value: unknown): Record<string, unknown> => (typeof value === "object" ? { ...value } : {});
const textOf = (value: unknown): string => (typeof value === "string" ? value.trim() : "");
const quoted = (text: string): string => `"${oneLine(clip(text, 60))}"`;
const titleOf = (value: unknown): string => clip(oneLine(textOf(value).replace(/\s+/g, " ")), PLAN_LIMITS.titleBytes);

/** `keys` gives each key's own spelling, by its lower case. */
function readDependencies(given: unknown, keys: ReadonlyMap<string, string>, complain: Complain): string[] {
  if (!Array.isArray(given) || given.some((key) => typeof key !== "string")) {
    complain('needs "dependsOn" to be a list of keys.');
    return [];
  }
  const named = [...new Set(given.map(textOf))];
  for (const key of named)
    if (!keys.has(key.toLowerCase())) complain(`depends on ${quoted(key)}, which is no task's key.`);
  return [...new Set(named.flatMap((key) => keys.get(key.toLowerCase()) ?? []))];
}

function readTask(given: unknown, keys: ReadonlyMap<string, string>, complain: Complain): PlannedTask {
  const fields = fieldsOf(given);
  const key = textOf(fields.key);
  const title = titleOf(fields.title);
  const kind = TASK_KINDS.find((known) => known === textOf(fields.kind).toLowerCase());
  const objective = printable(textOf(fields.objective).replaceAll("\r\n", "\n"));
  if (key.length > PLAN_LIMITS.keyLength || !KEY.test(key)) {
    complain(`needs a "key" of 1 to ${PLAN_LIMITS.keyLength} letters and digits, which a single - or _ may join.`);
  }
  if (!title) complain('needs a "title".');
  if (!kind) complain(`needs a "kind" out of ${TASK_KINDS.join(", ")}.`);
  if (!objective) complain('needs an "objective".');
  if (Buffer.byteLength(objective) > PLAN_LIMITS.objectiveBytes) {
    complain(`has an "objective" of more than ${PLAN_LIMITS.objectiveBytes} bytes.`);
  }
  const dependsOn = readDependencies(fields.dependsOn ?? [], keys, complain);
  return { key, title, kind: kind ?? "implement", objective, dependsOn };
}

/** The keys that a task depends on, directly or through others. In a cycle they include its own. */
export function ancestorsOf(
  task: Pick<PlannedTask, "dependsOn">,
  tasks: readonly Pick<PlannedTask, "key" | "dependsOn">[],
): Set<string> {
  const found = new Set(task.dependsOn);
  for (const key of found)
    for (const next of tasks.find((other) => other.key === key)?.dependsOn ?? []) found.add(next);
  return found;
}

function cycleErrors(tasks: readonly PlannedTask[]): string[] {
  const circular = tasks.filter((task) => ancestorsOf(task, tasks).has(task.key));
  if (circular.length === 0) return [];
  return [`The dependencies form a cycle through ${circular.map(({ key }) => quoted(key)).join(", ")}.`];
}

function bootstrapErrors(tasks: readonly PlannedTask[]): string[] {
  const first = tasks.find(({ key }) => key.toLowerCase() === BOOTSTRAP_KEY);
  const rule = `The project has no package.json, so "${BOOTSTRAP_KEY}" must be an implement task that bootstraps the app`;
  if (!first) return [`${rule}. No task has that key.`];
  return [
    ...(first.kind === "implement" ? [] : [`${rule}. Its kind is ${first.kind}.`]),
    ...tasks
      .filter((task) => task !== first && !ancestorsOf(task, tasks).has(first.key))
      .map(({ key }) => `Task ${quoted(key)} must depend on "${BOOTSTRAP_KEY}", directly or through others.`),
  ];
}

/** Gives every broken rule at once, since the model gets only one turn to repair them. Unknown fields are dropped. */
export function checkPlan(value: unknown, { bootstrap }: { readonly bootstrap: boolean }): CheckedPlan {
  const fields = fieldsOf(value);
  const title = titleOf(fields.title);
  const errors = title ? [] : ['The plan needs a "title".'];
  const given: unknown[] = Array.isArray(fields.tasks) ? fields.tasks : [];
  if (given.length < 1 || given.length > PLAN_LIMITS.tasks) {
    errors.push(`The plan needs "tasks", a list of 1 to ${PLAN_LIMITS.tasks} tasks. It has ${given.length}.`);
    return { ok: false, errors };
  }
  const spelled = given.map((task) => textOf(fieldsOf(task).key));
  const keys = new Map<string, string>();
  for (const key of spelled.filter(Boolean)) {
    if (keys.has(key.toLowerCase())) errors.push(`The key ${quoted(key)} is a duplicate. Keys must be unique.`);
    else keys.set(key.toLowerCase(), key);
  }
  const tasks = given.map((task, index) => {
    const name = spelled[index] ? quoted(spelled[index]) : `number ${index + 1}`;
    return readTask(task, keys, (error) => errors.push(`Task ${name} ${error}`));
  });
  errors.push(...cycleErrors(tasks), ...(bootstrap ? bootstrapErrors(tasks) : []));
  if (errors.length === 0) return { ok: true, plan: { title, tasks } };
  return { ok: false, errors: [...new Set(errors)].slice(0, MOST_ERRORS) };
}
