import { createProject } from "../../../operations/projects/life.ts";
import type { Run } from "../../command.ts";

export const run: Run<{ slug?: string }> = async (cli) => {
  const data = await createProject(cli, { name: cli.args[0] ?? "", slug: cli.options.slug });
  const { slug } = data;
  return {
    data,
    text: `Created the project ${slug}, with the canonical ${data.canonical.url}.`,
    hint: `Get a workspace with \`slipway --rig ${slug} start <item>\`. \`slipway project conventions\` says what an app needs.`,
  };
};
