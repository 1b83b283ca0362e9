// The rule "Require code scanning results": each tool has analysed the request, and found no new alert that counts.
import type { Request } from "../forge.ts";
import type { Api } from "./api.ts";
import type { Check } from "./checks.ts";
import { type Parameters, parametersOf, type Rule } from "./protection.ts";

type Tool = NonNullable<Parameters["code_scanning_tools"]>[number];
type Analysis = { ref: string; commit_sha: string; category?: string; error: string };
type Alert = { number: number; rule: { severity: string | null; security_severity_level?: string | null } };

/** The severities that each threshold lets through. One that is not here lets none through. */
const TOLERATED: Record<string, string[]> = {
  errors: ["warning", "note"],
  errors_and_warnings: ["note"],
  critical: ["high", "medium", "low"],
  high_or_higher: ["medium", "low"],
  medium_or_higher: ["low"],
};

const reaches = (severity: string | null | undefined, threshold: string): boolean =>
  Boolean(severity) && severity !== "none" && threshold !== "none" && !TOLERATED[threshold]?.includes(severity ?? "");

const counts = ({ rule }: Alert, tool: Tool): boolean =>
  rule.security_severity_level
    ? reaches(rule.security_severity_level, tool.security_alerts_threshold)
    : reaches(rule.severity, tool.alerts_threshold);

async function stateOf(api: Api, { number, head, target }: Request, tool: Tool): Promise<Check["state"]> {
  const what = `read the code scanning results of request ${number}`;
  async function analyses(filter: object): Promise<Analysis[]> {
    const query = { ...filter, tool_name: tool.tool, per_page: 100 };
    const reply = await api.attempt<Analysis[]>("GET", "code-scanning/analyses", query);
    return !reply.ok && reply.status === 404 ? [] : api.dataOf(reply, what).filter(({ error }) => !error);
  }
  const alerts = (ref: string) =>
    api.list<Alert>(what, "code-scanning/alerts", { ref, tool_name: tool.tool, state: "open" });

  // Most workflows analyse a trial merge.
  async function isOfHead({ ref, commit_sha }: Analysis): Promise<boolean> {
    if (!ref.endsWith("/merge")) return commit_sha === head;
    const merge = await api.call<{ parents: { sha: string }[] }>(what, "GET", `git/commits/${commit_sha}`);
    return merge.parents[1]?.sha === head;
  }

  const done: Analysis[] = [];
  for (const analysis of await analyses({ pr: number })) {
    if (analysis.commit_sha !== done.at(-1)?.commit_sha && !(await isOfHead(analysis))) break;
    done.push(analysis);
  }
  const [newest] = done;
  if (!newest) return "pending";
  // A tool reports each language on its own, and the target's last analysis tells which to expect.
  const base = `refs/heads/${target}`;
  const expected = (await analyses({ ref: base })).filter((one, _, all) => one.commit_sha === all[0]?.commit_sha);
  const isComplete = expected.every(({ category }) => done.some((one) => one.category === category));
  if (expected.length === 0 || !isComplete) return "pending";
  const found = (await alerts(newest.ref)).filter((alert) => counts(alert, tool));
  const old = found.length > 0 ? (await alerts(base)).map((alert) => alert.number) : [];
  return found.every((alert) => old.includes(alert.number)) ? "success" : "failure";
}

export function codeScanning(api: Api, request: Request, rules: readonly Rule[]): Promise<Check[]> {
  const tools = parametersOf(rules, "code_scanning").flatMap((rule) => rule.code_scanning_tools ?? []);
  return Promise.all(
    tools.map(async (tool) => ({ name: `code scanning by ${tool.tool}`, state: await stateOf(api, request, tool) })),
  );
}
