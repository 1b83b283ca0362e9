import { errorCode } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { numberedSlug, slugFrom } from "../host/values/project-slug.ts";
import type { Project } from "../store/apps/projects.ts";
import { createProject } from "./create.ts";

const OPENING = /^(?:(?:please|i|want|need|build|make|create|write|me|us|an?|the|my|our)\s+)+/i;
/** Where a sentence stops naming the thing, and starts to describe it. */
const DESCRIPTION = /[,.:;!?]\s|\n|\s(?:[-–—(]|(?:that|which|where|with|for|so|to|and|in|of|on)\s)/i;
const MOST_NAMESAKES = 1000;

/** "Build me a guest book where visitors leave notes" is a "Guest book". */
export function nameFrom(sentence: string): { name: string; slug: string } {
  const [subject = ""] = sentence.trim().replace(OPENING, "").split(DESCRIPTION);
  const words = subject.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'’-]*/gu)?.slice(0, 4) ?? ["app"];
  const [initial = "", ...rest] = [...words.join(" ")].slice(0, 60);
  const name = initial.toUpperCase() + rest.join("").trimEnd();
  return { name, slug: slugFrom(name, 40) };
}

/** Adds a number to the slug until it is free. */
async function createNumbered(host: Host, slug: string, nameAt: (number: number) => string): Promise<Project> {
  for (let number = 1; ; number++) {
    try {
      return await createProject(host, { name: nameAt(number), slug: numberedSlug(slug, number) });
    } catch (error) {
      if (errorCode(error) !== "slug_taken" || number === MOST_NAMESAKES) throw error;
    }
  }
}

/** Creates a project whose slug comes from its name. */
export const createWithoutSlug = (host: Host, name: string): Promise<Project> =>
  createNumbered(host, slugFrom(name), () => name);

/** Creates a project that is named after a sentence. */
export function createNamedProject(host: Host, sentence: string): Promise<Project> {
  const { name, slug } = nameFrom(sentence);
  return createNumbered(host, slug, (number) => (number === 1 ? name : `${name} ${number}`));
}
