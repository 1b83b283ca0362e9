import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { Git } from "../../git/git.ts";
import { declaredRemovals } from "./route-trailers.ts";

test("any submitted commit declares a removal, a merge too, and none of the base's does", async () => {
  const { env, git, commit, repository } = createWorld();
  const { path } = repository();
  git(path, "branch", "work");
  const base = commit(path, { a: "" }, "Landed\n\nRemoves-Route: GET /landed");
  git(path, "switch", "-q", "work");
  commit(path, {}, "Empty\n\nremoves-route: post /b\r\n");
  git(path, "merge", "-q", "main", "-m", "Update\n\nRemoves-Route: GET /a");
  expect(await declaredRemovals(new Git(env, { cwd: path }), "HEAD", [base])).toEqual(["GET /a", "POST /b"]);
});
