import * as z from "zod";
import { info } from "../../operations/rigs/list.ts";
import { defineTool } from "../tool.ts";

export const repositoryInfo = defineTool({
  name: "repository_info",
  title: "Show the bound repository",
  description:
    "The one repository that this server acts on, and your role. Nobody works in its `path`: use workspace_start.",
  input: {},
  output: z.object({
    name: z.string(),
    path: z.string(),
    identity: z.string(),
    branch: z.string(),
    head: z.string(),
    paused: z.boolean(),
    generation: z.number(),
    slug: z.string(),
    org: z.string(),
    repo: z.string(),
    role: z.string(),
    profile: z.string().nullable(),
    source: z.string(),
    agent: z.string(),
  }),
  async read(_, context) {
    const {
      guard: { slug, role, profile, source },
      agent,
    } = context;
    const groups = slug.split("/");
    const repo = groups.pop() ?? slug;
    return {
      ...(await info(context)),
      slug,
      org: groups.join("/"),
      repo,
      role,
      profile,
      source,
      agent,
    };
  },
});
