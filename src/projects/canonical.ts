// A project's canonical: a bare repository in the Slipway home, or a private one on a forge.
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Forge, Ownership } from "../forges/forge.ts";
import { forgeAt } from "../forges/open.ts";
import { siteAt } from "../forges/site.ts";
import { Git } from "../git/git.ts";
import { createBare } from "../git/objects/seed.ts";
import { guardPushes } from "../git/remote/push-guard.ts";
import { refusal } from "../host/errors.ts";
import { moveToTrash } from "../host/files/trash.ts";
import type { Host } from "../host/host.ts";
import { buildAside } from "../rigs/registration/drafts.ts";
import { whileRegistering } from "../rigs/registration/register.ts";
import { loadSettings } from "../settings/settings.ts";
import { type Project, updateProject } from "../store/apps/projects.ts";
import { MAIN } from "./seed.ts";

export const isHosted = ({ url }: Project): boolean => isAbsolute(url);

const ownershipOf = ({ id, forgeId }: Project): Ownership => ({ id: forgeId, mark: `Slipway project ${id}` });

/** Where the settings put a new project. */
export async function canonicalUrl(host: Host, { id, slug }: Pick<Project, "id" | "slug">): Promise<string> {
  const { forge, owner } = existsSync(host.paths.settings) ? (await loadSettings(host)).projects : {};
  // With a part of the id, since a removed rig's canonical stays, and must be neither adopted nor deleted.
  if (!forge) return join(host.paths.canonicals, `${slug}-${id.slice(-8)}.git`);
  const root = new URL(forge).href.replace(/\/+$/, "");
  const url = `${root}/${owner}/${slug}.git`;
  if ((await siteAt(host, url))?.url === root) return url;
  throw refusal(
    "bad_settings",
    `${host.paths.settings}: no [[forge]] has the url ${forge} and could hold ${owner}/${slug}.`,
    "Correct `forge` or `owner` under [projects], or add that [[forge]]; see docs/projects.md.",
  );
}

async function forgeOfProject(host: Host, { url, slug }: Project): Promise<Forge> {
  const site = await siteAt(host, url);
  if (site) return forgeAt(host, new Git(host.env, { cwd: "/" }), site);
  const message = `The canonical of ${slug}, ${url}, is on no forge that the settings name.`;
  throw refusal("no_forge", message, `Put its [[forge]] back in ${host.paths.settings}.`);
}

/** Leaves one that is there as it is. */
export async function createCanonical(host: Host, project: Project): Promise<Project> {
  if (!isHosted(project)) {
    const forgeId = await (await forgeOfProject(host, project)).createRepository(ownershipOf(project));
    return updateProject(host, project, { forgeId });
  }
  if (existsSync(project.url)) return project;
  const git = new Git(host.env, { cwd: "/" });
  await whileRegistering(host, () =>
    buildAside(host, project.url, async (gitDir) => {
      await createBare(git, gitDir, MAIN);
      await guardPushes(git.at({ gitDir }), gitDir, MAIN);
    }),
  );
  return project;
}

export async function deleteCanonical(host: Host, project: Project): Promise<void> {
  if (isHosted(project)) return moveToTrash(host, project.url);
  const outcome = await (await forgeOfProject(host, project)).deleteRepository(ownershipOf(project));
  if (outcome === "foreign") host.warn(`${project.url} stays: Slipway did not create the repository that is there.`);
}
