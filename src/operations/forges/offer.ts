import { refusal } from "../../host/errors.ts";
import { findWorkspace } from "../../workspaces/find.ts";
import type { Wording } from "../../workspaces/requests/description.ts";
import { propose as proposeWorkspace } from "../../workspaces/requests/propose.ts";
import { publish as publishLanded } from "../../workspaces/requests/publish.ts";
import type { Context } from "../context.ts";

export type WordingInput = Wording & { readonly ready?: boolean };

function wordingOf({ title, body, draft, ready }: WordingInput): Wording {
  if (draft && ready) throw refusal("usage", "Both `--draft` and `--ready` were given.", "Give only one of them.");
  return { title, body, draft: ready ? false : draft };
}

export async function propose(context: Context, input: WordingInput & { item?: string }) {
  const binding = await context.bind();
  return proposeWorkspace(binding, findWorkspace(binding, input.item, await context.here()), wordingOf(input));
}

export const publish = async (context: Context, input: WordingInput & { remote?: string }) =>
  publishLanded(await context.bind(), { ...wordingOf(input), remote: input.remote });
