import { lstatSync } from "node:fs";
import { join } from "node:path";
import { CONTRACT } from "../../checks/policy/built-in.ts";
import type { Performance, Performed } from "../../checks/policy/types.ts";
import { logIgnored } from "../../host/debug.ts";
import { readText } from "../../host/files/files.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import { runApart } from "./own-command.ts";

const MOST_BYTES = 2 ** 20;
const ROUTE = /^\s*([a-z]+)\s+([/*]\S*)\s*$/i;

const quoted = (text: string): string => clip(oneLine(text), 200);

function entriesOf(text: string): unknown {
  try {
    return (JSON.parse(text) as { routes?: unknown }).routes;
  } catch (error) {
    logIgnored("the route table is not a JSON object", error);
    return undefined;
  }
}

/** The routes of `{"routes": ["GET /x", …]}`, sorted and without repeats. For any other text, what is wrong with it. */
export function parseRouteTable(text: string): string[] | string {
  const entries = entriesOf(text);
  if (!Array.isArray(entries)) return `it printed ${text ? quoted(text) : "nothing."}`;
  const routes = new Set<string>();
  for (const entry of entries) {
    const [, method, path] = (typeof entry === "string" && ROUTE.exec(entry)) || [];
    if (!method)
      return `${quoted(JSON.stringify(entry))} is not a method and a path that starts with / and has no space.`;
    routes.add(`${method.toUpperCase()} ${path}`);
  }
  return [...routes].sort();
}

const gap = (problem: string): Performed => ({
  kind: "rejected",
  reason: `There is no route table, and a gap never lands: ${problem}
The script "contract" of package.json must print only {"routes":["GET /api/health", …]}, in at most 1 MiB.`,
});

/** Runs the `contract` script. Gives its table, or how the step ended without one. */
export async function printRouteTable(performance: Performance): Promise<string[] | Performed> {
  const { result, left } = await runApart(performance, CONTRACT, { run: `${CONTRACT.run} > "$TMPDIR/routes"` });
  if (result.kind !== "exited") return result;
  if (result.status !== 0) return gap(`\`${CONTRACT.run}\` exited with status ${result.status}.`);
  const file = join(left, "routes");
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MOST_BYTES) return gap("its output is too large, or gone.");
  const table = parseRouteTable(readText(file)?.trim() ?? "");
  return typeof table === "string" ? gap(table) : table;
}
