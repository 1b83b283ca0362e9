import * as z from "zod";
import { diff } from "../../operations/workspaces/diff.ts";
import { ITEM, NAMES } from "../shapes.ts";
import { PAGE_LENGTH, TEXT_OFFSET, TEXT_PAGE, textPage } from "../text-page.ts";
import { defineTool } from "../tool.ts";

const MOST_PATHS = 200;

export const workspaceDiff = defineTool({
  name: "workspace_diff",
  title: "Show a workspace's work",
  description: `A workspace's own work, committed or not: the first ${MOST_PATHS} paths, and the patch, ${PAGE_LENGTH} characters at a time. Pass \`nextOffset\` as \`offset\` for the next page.`,
  input: { item: ITEM, offset: TEXT_OFFSET },
  output: z.object({
    item: z.string(),
    base: z.string(),
    paths: NAMES,
    pathCount: z.number(),
    patch: z.string(),
    truncated: z.boolean(),
    ...TEXT_PAGE,
  }),
  async read({ item, offset }, context) {
    const { base, paths, patch } = await diff(context, { item });
    const { text, ...page } = textPage(patch, offset);
    const truncated = text.length < patch.length || paths.length > MOST_PATHS;
    return { item, base, paths: paths.slice(0, MOST_PATHS), pathCount: paths.length, patch: text, truncated, ...page };
  },
});
