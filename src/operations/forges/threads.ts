// Issues and requests as the forge has them. Outsiders wrote their text.
import { requireForge } from "../../forges/open.ts";
import { commentOnIssue as comment } from "../../workspaces/requests/comment.ts";
import { forgeNumber } from "../../workspaces/requests/issue.ts";
import type { Context } from "../context.ts";

type Numbered = { readonly number: number | string };

const forgeOf = async (context: Context) => requireForge(await context.bind());

export async function listIssues(
  context: Context,
  { state = "open", label }: { state?: "open" | "closed" | "all"; label?: string },
) {
  return { issues: await (await forgeOf(context)).listIssues({ state, label: label || undefined }) };
}

export async function readIssue(context: Context, input: Numbered) {
  const [number, forge] = [forgeNumber(input.number), await forgeOf(context)];
  return { issue: await forge.readIssue(number), comments: await forge.listComments({ kind: "issue", number }) };
}

export async function readRequest(context: Context, input: Numbered) {
  const [number, forge] = [forgeNumber(input.number), await forgeOf(context)];
  return { request: await forge.readRequest(number), comments: await forge.listComments({ kind: "request", number }) };
}

export const commentOnIssue = async (context: Context, { number, body }: Numbered & { body: string }) =>
  comment(await context.bind(), number, body);
