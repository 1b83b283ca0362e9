import { connect } from "../../src/forges/connection.ts";
import { createGitLab } from "../../src/forges/gitlab/adapter.ts";
import { createWorld } from "../world.ts";
import { tokenOf } from "./names.ts";
import { startGitLab } from "./server.ts";

/** The stand-in with one open request, and the adapter. `record` is the stand-in's own side of that request. */
export async function withRequest(files?) {
  const world = createWorld();
  const gitlab = await startGitLab(world, files);
  const site = { kind: "gitlab", url: gitlab.url, slug: gitlab.slug, landing: "push", pollMs: 1000 } as const;
  const as = (name) => createGitLab(connect(site, tokenOf(name)));
  const forge = as("gate");
  gitlab.push({ "cart.txt": "cart\n" }, "cart");
  const request = await forge.openRequest({ branch: "cart", target: "main", title: "Cart", body: "", draft: false });
  return { world, ...gitlab, as, forge, request, record: gitlab.project.requests[0] };
}

export const mergeOf = (request, style = "merge") => ({ head: request.head, style, title: "Cart", message: "Why" });
