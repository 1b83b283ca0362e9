import { requireGit } from "../git/version.ts";
import { EXIT, explain, refusal, SlipwayError } from "../host/errors.ts";
import { uniqueName } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { LONGEST_SLUG } from "../host/values/project-slug.ts";
import { clip, oneLine } from "../host/values/text.ts";
import { addressOf } from "../rigs/address.ts";
import { rigWithIdentity, whileRegistering } from "../rigs/registration/register.ts";
import { deleteProject, insertProject, type Project, projectById, projectBySlug } from "../store/apps/projects.ts";
import { rigByName } from "../store/repositories/rigs.ts";
import { isExpired } from "./archive.ts";
import { canonicalUrl, isHosted } from "./canonical.ts";
import { cleanUpProject } from "./clean-up.ts";
import { provisionProject } from "./provision.ts";

const LONGEST_NAME = 120;

function checkName(name: string): void {
  const { length } = [...name];
  if (length >= 1 && length <= LONGEST_NAME && !/[\p{Cc}\p{Cs}\u2028\u2029]/u.test(name)) return;
  const message = `A project's name is one line of 1 to ${LONGEST_NAME} characters.`;
  throw refusal("bad_project", message, 'Give a name such as "Guest book".');
}

function checkSlug(slug: string): void {
  if (slug.length >= 2 && slug.length <= LONGEST_SLUG && /^[a-z0-9]+(-[a-z0-9]+)*$/.test(slug)) return;
  const hint = 'Use 2 to 63 lower-case letters and digits, with single dashes between words, such as "guest-book".';
  throw refusal("bad_project", `"${oneLine(clip(slug, 80))}" cannot be a project's slug.`, hint);
}

function requireFreeSlug(host: Host, slug: string, url: string): void {
  const taken = (holder: string, or = ""): Error =>
    refusal("slug_taken", `The slug ${slug} is taken by ${holder}.`, `Pick another slug${or}.`);
  const project = projectBySlug(host, slug);
  if (project?.status === "archived")
    throw taken("an archived project, until its clean-up", `, or run \`slipway project restore ${slug}\``);
  if (project?.rigId === null)
    throw taken("a project whose creation has not ended", `, or run \`slipway project provision ${slug}\``);
  if (project) throw taken(`the project "${project.name}"`);
  const rig = rigByName(host, slug) ?? rigWithIdentity(host, addressOf(url, "/").identity);
  if (rig) throw taken(`the rig at ${rig.path}`);
}

/** Ids sort by age, so a page of the list can follow one that is gone. */
const newId = (time: number): string => `prj_${time.toString(36).padStart(9, "0")}${uniqueName()}`;

/** Takes the slug, then provisions. A creation that is cut off leaves a project that `provisionProject` completes. */
export async function createProject(host: Host, wanted: { name: string; slug: string }): Promise<Project> {
  const [name, slug] = [wanted.name.trim(), wanted.slug];
  checkName(name);
  checkSlug(slug);
  await requireGit(host.env);
  const former = projectBySlug(host, slug);
  if (former && isExpired(former)) await cleanUpProject(host, former);
  const project = await whileRegistering(host, async () => {
    const createdAt = Date.now();
    const id = newId(createdAt);
    const url = await canonicalUrl(host, { id, slug });
    requireFreeSlug(host, slug, url);
    return insertProject(host, { id, name, slug, url, createdAt });
  });
  try {
    return await provisionProject(host, project);
  } catch (error) {
    const { exit, code, message, hint } = explain(error);
    // The forge said no before anything was made, so the slug is free again.
    if (exit === EXIT.refused && !isHosted(project) && projectById(host, project.id)?.forgeId === null) {
      deleteProject(host, project.id);
      throw error;
    }
    throw new SlipwayError(
      exit,
      code,
      message,
      `${hint} The project is kept: \`slipway project provision ${slug}\` completes it.`,
    );
  }
}
