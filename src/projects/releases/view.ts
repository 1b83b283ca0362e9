// What became of a change's generation in its project's app.
import type { Host } from "../../host/host.ts";
import type { Change } from "../../store/apps/changes.ts";
import { type Project, projectOfRig } from "../../store/apps/projects.ts";
import { deployedRelease, lastReleaseOf, type Release, releasesOf } from "../../store/apps/releases.ts";
import { undoingRollback } from "../../store/queue/generations.ts";
import { RESTORABLE_FOR } from "../view.ts";

export const RELEASE_OUTCOMES = [
  "releasing",
  "live",
  "empty",
  "failed",
  "replaced",
  "rolled_back",
  "archived",
] as const;

export interface ChangeRelease {
  readonly status: (typeof RELEASE_OUTCOMES)[number];
  /** What is live, and why this change is not, in a sentence or two. */
  readonly message: string;
  readonly hint: string | null;
  /** A failed release's, with the end of the app's output. */
  readonly failureReason: string | null;
  /** The project's slug. */
  readonly project: string;
  /** Null while the app's address gives only the placeholder, or says that it is archived. */
  readonly liveGeneration: number | null;
  /** When an archived project is deleted. */
  readonly restorableUntil: string | null;
}

type Finding = Pick<ChangeRelease, "status" | "message"> & Partial<ChangeRelease>;

function archived({ slug }: Project, archivedAt: number): Finding {
  const restorableUntil = new Date(archivedAt + RESTORABLE_FOR).toISOString();
  return {
    status: "archived",
    message: `The project is archived, so nothing is live. It is deleted on ${restorableUntil.slice(0, 10)}.`,
    hint: `Until then, \`slipway project restore ${slug}\` brings it back.`,
    restorableUntil,
  };
}

/** For a release that has not moved the pointer. */
function unserved({ slug }: Project, release: Release, served: Release | undefined): Finding {
  const subject = `The release of generation ${release.generation}`;
  const meanwhile = served?.bundle ? `Generation ${served.generation} is still live.` : "Nothing is live yet.";
  if (release.status !== "failed") {
    const hint = `\`slipway project deploy ${slug}\` waits for it.`;
    return { status: "releasing", message: `${subject} is under way. ${meanwhile}`, hint };
  }
  // Only a lost bundle makes the served generation be released again.
  const now = served?.generation === release.generation ? "The app has lost its bundle." : meanwhile;
  const hint = `Land a fix, or try again with \`slipway project deploy ${slug}\`.`;
  return { status: "failed", message: `${subject} failed. ${now}`, hint, failureReason: release.failureReason };
}

/** For a change whose generation, or a later one, has moved the pointer. */
function released(host: Host, rigId: number, generation: number, served: Release): Finding {
  const live = served.bundle ? `Generation ${served.generation} is live` : "The app shows only the placeholder";
  const rollback = undoingRollback(host, rigId, generation, served.generation);
  if (rollback !== undefined)
    return { status: "rolled_back", message: `Generation ${rollback} rolled this change back. ${live}.` };
  if (!served.bundle) {
    const hint = "Ask for the app itself in another change. `slipway project conventions` says what it needs.";
    return { status: "empty", message: `${live}, since generation ${served.generation} has no code.`, hint };
  }
  return served.generation === generation
    ? { status: "live", message: `${live}.` }
    : { status: "replaced", message: `${live}, and has replaced generation ${generation}.` };
}

/** Null outside a project, and until the change has landed, unless the project is archived. From the store alone. */
export function releaseOfChange(host: Host, change: Pick<Change, "rigId" | "generation">): ChangeRelease | null {
  const { rigId, generation } = change;
  const project = projectOfRig(host, rigId);
  if (!project) return null;
  const base = { hint: null, failureReason: null, project: project.slug, liveGeneration: null, restorableUntil: null };
  if (project.archivedAt !== null) return { ...base, ...archived(project, project.archivedAt) };
  if (generation === null) return null;
  const own = lastReleaseOf(host, project.id, generation);
  // One that was overtaken before its turn goes live with the newest.
  const release = own && own.status !== "superseded" ? own : releasesOf(host, project.id, 1)[0];
  if (!release) return null;
  // Read last, since the pointer may move meanwhile, and only forwards.
  const served = deployedRelease(host, project.id);
  const finding =
    served && (served.generation > generation || served.id === release.id)
      ? released(host, rigId, generation, served)
      : unserved(project, release, served);
  return { ...base, liveGeneration: served?.bundle ? served.generation : null, ...finding };
}
