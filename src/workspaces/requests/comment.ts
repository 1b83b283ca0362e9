import { requireForge } from "../../forges/open.ts";
import { refusal } from "../../host/errors.ts";
import { printable } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { checkText } from "./description.ts";
import { forgeNumber } from "./issue.ts";

export async function commentOnIssue(
  binding: Binding,
  given: string | number,
  body: string,
): Promise<{ number: number; id: number; url: string }> {
  const number = forgeNumber(given);
  checkText("A comment", body);
  if (body.trim() === "") throw refusal("bad_text", "The comment is empty.", "Give it a body.");
  const forge = await requireForge(binding);
  // Some forges number issues and requests together, and would take the comment for a request.
  const { url } = await forge.readIssue(number);
  const { id } = await forge.addComment({ kind: "issue", number }, printable(body.replaceAll("\r\n", "\n")));
  return { number, id, url };
}
