import { deleteBranch as deleteLanded } from "../../gate/delete-branch.ts";
import type { Context } from "../context.ts";

export const deleteBranch = async (context: Context, { branch }: { branch: string }) =>
  deleteLanded(await context.bind(), branch);
