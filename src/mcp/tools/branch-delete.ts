import * as z from "zod";
import { deleteBranch } from "../../operations/gate/delete-branch.ts";
import { defineTool } from "../tool.ts";

export const branchDelete = defineTool({
  name: "branch_delete",
  title: "Delete a landed branch",
  description:
    "Deletes a branch whose work has landed: on the canonical, and in the rig unless a workspace has it. Never a target branch. Needs the role maintainer.",
  input: { branch: z.string().describe("The branch's name, without refs/heads/.") },
  output: z.object({ branch: z.string(), canonical: z.string().nullable(), rig: z.string().nullable() }),
  needs: "maintainer",
  destructive: true,
  idempotent: true,
  mutate: (input, context) => deleteBranch(context, input),
});
