import { errorCode } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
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
  const plain = name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, "");
  const slug = (plain.slice(0, 40).match(/[a-z0-9]+/g) ?? []).join("-");
  return { name, slug: slug.length >= 2 ? slug : "app" };
}

/** Creates a project that is named after a sentence, with a number if the slug is taken. */
export async function createNamedProject(host: Host, sentence: string): Promise<Project> {
  const { name, slug } = nameFrom(sentence);
  for (let number = 1; ; number++) {
    try {
      return await createProject(
        host,
        number === 1 ? { name, slug } : { name: `${name} ${number}`, slug: `${slug}-${number}` },
      );
    } catch (error) {
      if (errorCode(error) !== "slug_taken" || number === MOST_NAMESAKES) throw error;
    }
  }
}
