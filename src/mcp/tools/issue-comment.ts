import * as z from "zod";
import { commentOnIssue } from "../../operations/forges/threads.ts";
import { NUMBER } from "../forge-text.ts";
import { defineTool } from "../tool.ts";

export const issueComment = defineTool({
  name: "issue_comment",
  title: "Comment on an issue",
  description:
    "Adds a comment to an issue, as the account of the forge's token. Everyone who can read the issue sees it.",
  input: { number: NUMBER.describe("The issue's number."), body: z.string().describe("The comment, in Markdown.") },
  output: z.object({ number: z.number(), id: z.number(), url: z.string() }),
  usesForge: true,
  needs: "author",
  destructive: false,
  idempotent: false,
  mutate: (input, context) => commentOnIssue(context, input),
});
