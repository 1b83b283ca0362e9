import type { Host } from "../host/host.ts";
import type { Project } from "../store/apps/projects.ts";
import { deployedRelease, type Release, releasesOf } from "../store/apps/releases.ts";

const LISTED_RELEASES = 100;

export type ReleaseView = Pick<Release, "generation" | "status" | "failureReason" | "commit" | "bundle" | "createdAt">;

export interface AppView {
  /** `null` where the port of `serve` is not known. */
  readonly url: string | null;
  /** An app answers throughout a release, so only `releases` tells of one. */
  readonly status: "ready" | "archived";
  /** The one being served. */
  readonly generation: number;
  readonly bundle: string | null;
  /** Newest first. */
  readonly releases: readonly ReleaseView[];
}

export const appUrl = (label: string, port: number): string => `http://${label}.localhost:${port}`;

export function appView(host: Host, project: Project, port?: number): AppView {
  const releases = releasesOf(host, project.id, LISTED_RELEASES);
  // Taken from the same read where it can be, so that the pointer and the list agree.
  const served = releases.find(({ status }) => status === "deployed") ?? deployedRelease(host, project.id);
  return {
    url: port === undefined ? null : appUrl(project.slug, port),
    status: project.status === "archived" ? "archived" : "ready",
    generation: served?.generation ?? 0,
    bundle: served?.bundle ?? null,
    releases: releases.map(({ generation, status, failureReason, commit, bundle, createdAt }) => ({
      generation,
      status,
      failureReason,
      commit,
      bundle,
      createdAt,
    })),
  };
}
