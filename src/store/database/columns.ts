// The one mapping between stored values and domain values. A column's name means the same in every table.
type Stored = string | number | null;

/** What a statement can be given. A boolean is stored as 0 or 1, and an object as JSON. */
export type Value = Stored | boolean | object;

const flag = (value: Stored): boolean => value === 1;
const json =
  (whenNull = "null") =>
  (value: Stored): unknown =>
    JSON.parse(String(value ?? whenNull));

const READERS = new Map<string, (value: Stored) => unknown>(
  Object.entries({
    adoptedPolicy: flag,
    adoptPolicy: flag,
    background: flag,
    byRequest: flag,
    fresh: flag,
    hasMessages: flag,
    hosted: flag,
    isCancelling: flag,
    isFinal: flag,
    isPlanApproved: flag,
    isReviewed: flag,
    mayChangePolicy: flag,
    noVerdict: flag,
    paused: flag,
    stopping: flag,
    tookOver: flag,
    approval: json(),
    awaitedChecks: json(),
    basis: json(),
    briefChecks: json(),
    caches: json(),
    cost: json(),
    dependsOn: json(),
    destinations: json(),
    details: json(),
    earlierPlan: json(),
    failure: json(),
    feedback: json("[]"),
    flaky: json("[]"),
    goals: json(),
    includes: json("[]"),
    knownHooks: json(),
    lineage: json("{}"),
    members: json(),
    offer: json(),
    previewBuild: json(),
    revoked: json(),
    runs: json(),
    submissions: json(),
    timings: json(),
    tokens: json(),
    waiting: json(),
    warnings: json("[]"),
    workspace: json(),
  }),
);

export function toStored(value: Value): Stored {
  if (typeof value === "boolean") return Number(value);
  return typeof value === "object" && value !== null ? JSON.stringify(value) : value;
}

export const toRow = (record: object): Record<string, Stored> =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name, toStored(value)]));

/** Converts `row` in place. */
export function fromRow<Domain>(row: Record<string, unknown>): Domain {
  for (const name in row) {
    const read = READERS.get(name);
    if (read) row[name] = read(row[name] as Stored);
  }
  return row as Domain;
}
