// Which changes have a preview, and where. All of it follows from the change's record, so no crash leaves it stale.
import { join } from "node:path";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { digest } from "../../host/values/text.ts";
import { awaitedOf, type Change, changeById, openChanges } from "../../store/apps/changes.ts";
import type { PreviewBuild } from "../../store/apps/previews.ts";
import { type Project, projectOfRig } from "../../store/apps/projects.ts";
import { runningServer } from "../../store/processes/server.ts";
import { appUrl } from "../app-view.ts";

/** One round's: after feedback the change has another, at the same address. */
export interface Preview {
  readonly project: Project;
  readonly change: Change;
  /** The work that is shown. */
  readonly commit: string;
  /** Of its folder. */
  readonly name: string;
  /** Absent until its build has ended. */
  readonly build?: PreviewBuild;
}

/** How long a request or a command waits for the build. */
export const BUILD_PATIENCE_MS = 30 * SECOND;

export const PREVIEW_STATES = ["building", "ready", "failed"] as const;

export interface PreviewView {
  readonly status: (typeof PREVIEW_STATES)[number];
  /** Why it could not be built or started. */
  readonly failureReason: string | null;
}

export const previewFolders = (host: Host): string => join(host.paths.state, "previews");

/** Holds its bundle, its data and its log. */
export const previewFolder = (host: Host, name: string): string => join(previewFolders(host), name);

export const previewBundle = (host: Host, name: string): string => join(previewFolder(host, name), "bundle");

export const previewLock = (name: string): string => `preview-${name}`;

export function previewOf(host: Host, change: Change): Preview | undefined {
  const { id, rigId, head: commit, revision, previewBuild } = change;
  if (commit === null || awaitedOf(host, change) !== "landing") return undefined;
  const project = projectOfRig(host, rigId);
  if (project?.status !== "active") return undefined;
  const build = previewBuild?.revision === revision ? previewBuild : undefined;
  return { project, change, commit, name: `${id}-${revision}`, build };
}

export const wantedPreviews = (host: Host): Preview[] =>
  openChanges(host).flatMap((change) => previewOf(host, change) ?? []);

/**
 * What stands before `.localhost`. No slug has two hyphens in a row, and a name below the app's own would share its
 * cookies. The digest keeps unreviewed code, which has the live data, from a visitor who only counts.
 */
function labelOf({ id, slug }: Project, change: Change): string {
  return `${slug.slice(0, 30).replace(/-$/, "")}--${change.id}-${digest([id, change.id, change.createdAt]).slice(0, 10)}`;
}

/** The change whose previews have this label, whether or not it has one now. */
export function changeAt(host: Host, label: string): { change: Change; project: Project } | undefined {
  const id = /--(\d{1,15})-/.exec(label)?.[1];
  const change = id === undefined ? undefined : changeById(host, Number(id));
  const project = change && projectOfRig(host, change.rigId);
  return project && labelOf(project, change) === label ? { change, project } : undefined;
}

/** The address is null while no server runs. */
export function previewFields(host: Host, change: Change): { previewUrl: string | null; preview: PreviewView | null } {
  const preview = previewOf(host, change);
  if (!preview) return { previewUrl: null, preview: null };
  const [{ project, build }, server] = [preview, runningServer(host)];
  const failureReason = build?.failureReason ?? null;
  return {
    previewUrl: server ? appUrl(labelOf(project, change), server.port) : null,
    preview: { status: !build ? "building" : failureReason === null ? "ready" : "failed", failureReason },
  };
}
