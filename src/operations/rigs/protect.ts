import { refusal } from "../../host/errors.ts";
import { protectionOf, protectRig, unprotectRig } from "../../rigs/protect.ts";
import type { Context } from "../context.ts";

export async function protect(context: Context, { undo, status }: { undo?: boolean; status?: boolean }) {
  if (undo && status) throw refusal("usage", "--undo and --status do not go together.", "Give one of them.");
  const rig = await context.rig();
  const state = undo
    ? await unprotectRig(context.host, rig)
    : await (status ? protectionOf : protectRig)(await context.bind());
  return { rig: rig.name, branch: rig.branch, ...state, reason: state.reason ?? null };
}
