import { AsyncLocalStorage } from "node:async_hooks";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { explain, fault, refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { SECOND } from "../host/values/duration.ts";
import { clip, digest } from "../host/values/text.ts";
import { openGuard, type Start } from "../rigs/guard/guard.ts";
import { reword, rewordField } from "./hints/reword.ts";
import { SlowCalls } from "./slow-calls.ts";
import type { Call } from "./tool.ts";
import { TOOLS } from "./tools/index.ts";

/** How long a call may take. A wait ends at nine tenths of it, to answer with the submission as it is. */
const PATIENCE = 48 * SECOND;

export interface Session {
  readonly slug: string;
  readonly role: string;
  /** `undefined` when there is no such tool. */
  call(
    name: string,
    args: Record<string, unknown>,
    caller: Pick<Call, "agent" | "signal">,
  ): Promise<CallToolResult | undefined>;
}

/** Every answer passes here, so none names a command. */
function resultOf(data: object, warnings: readonly string[] = []): CallToolResult {
  const json = JSON.stringify(data, rewordField);
  const texts = [json, ...warnings.map((warning) => `warning: ${reword(warning)}`)];
  return { structuredContent: JSON.parse(json), content: texts.map((text) => ({ type: "text", text })) };
}

const errorResult = (error: unknown, warnings?: readonly string[]): CallToolResult => ({
  ...resultOf({ error: explain(error).toJSON() }, warnings),
  isError: true,
});

/** Binds once, and answers calls for the life of the process. */
export async function openSession(host: Host, origin: Start, patienceMs = PATIENCE): Promise<Session> {
  // Calls overlap, and each must get its own warnings.
  const warningsOfCall = new AsyncLocalStorage<string[]>();
  const warn = (message: string): void => {
    const warnings = warningsOfCall.getStore();
    if (warnings) warnings.push(message);
    else host.warn(message);
  };
  const guard = await openGuard({ ...host, warn }, origin);
  const slowCalls = new SlowCalls<CallToolResult>(patienceMs);
  return {
    slug: guard.slug,
    role: guard.role,
    async call(name, args, { agent, signal }) {
      const tool = TOOLS.find(({ listing }) => listing.name === name);
      if (!tool) {
        guard.refused(
          { tool: clip(name, 100), agent },
          refusal("unknown_tool", "There is no such tool.", "List the tools."),
        );
        return undefined;
      }
      const warnings: string[] = [];
      const call = { guard, agent, signal, deadline: performance.now() + patienceMs * 0.9 };
      const start = (): Promise<CallToolResult> =>
        warningsOfCall
          .run(warnings, () => tool.call(args, call))
          .then(
            (data) => resultOf(data, warnings),
            (error: unknown) => errorResult(error, warnings),
          );
      const key = digest([name, agent, Object.entries(args).sort()]);
      const answer = await slowCalls.answer(key, !tool.listing.annotations?.readOnlyHint, start);
      const hint = "Nothing failed. Make the same call again: it picks up this one's answer.";
      return answer ?? errorResult(fault("under_way", `${name} is still under way.`, hint));
    },
  };
}
