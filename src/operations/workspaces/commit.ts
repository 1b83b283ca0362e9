import { explain } from "../../host/errors.ts";
import { inQuotes, someOf } from "../../host/values/text.ts";
import { commitWorkspace } from "../../workspaces/edit/commit.ts";
import { newOverlaps } from "../../workspaces/overlaps/overlaps.ts";
import type { Context } from "../context.ts";

const WARNED_OF = 10;

export async function commit(context: Context, { item, message }: { item: string; message: string }) {
  const binding = await context.bind();
  const { warn } = binding.host;
  const committed = await commitWorkspace(binding, item, message);
  // The commit is made, so nothing after it may fail the call.
  const overlaps = await newOverlaps(binding, item, committed.head).catch((error: unknown) => {
    warn(`Could not look for overlaps with other workspaces: ${explain(error).message}`);
    return [];
  });
  for (const other of overlaps.slice(0, WARNED_OF))
    warn(
      `${inQuotes(item)} now overlaps ${inQuotes(other.item)} in: ${someOf(other.paths)}. Whichever lands second will conflict, and must update.`,
    );
  return { ...committed, newOverlaps: overlaps };
}
