import type { Git } from "../../git/git.ts";
import { changedPaths } from "../../git/history/history.ts";
import type { Build } from "../places/stamps.ts";
import type { Held } from "./shelf.ts";

/** How a tree stands to what each cache was built from. Where git no longer has that, the whole root differs. */
export const buildsOf = (git: Git, caches: readonly Held[], tree: string): Promise<Build[]> =>
  Promise.all(
    caches.map(async ({ builtAt, stamps, tree: source }) => ({
      builtAt,
      stamps,
      differing: source === tree ? [] : await changedPaths(git, source, tree).catch(() => ["."]),
    })),
  );
