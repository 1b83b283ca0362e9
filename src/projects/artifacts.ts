// What a project's checks leave behind, by tree: the bundle, the route table and the screenshots.
import { existsSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { trackedPaths } from "../git/objects/trees.ts";
import { listFolder, makeFolder, readText, writeAtomically } from "../host/files/files.ts";
import { moveToTrash } from "../host/files/trash.ts";
import type { Host } from "../host/host.ts";
import type { Binding } from "../rigs/binding.ts";
import type { Project } from "../store/apps/projects.ts";
import { projectFolder } from "./find.ts";

export interface Bundle {
  /** A hash of its content. */
  readonly id: string;
  /** Holds `worker.js` and `public/`. */
  readonly folder: string;
}

const evidenceOf = (host: Host, project: Project, tree: string, name: string): string =>
  join(projectFolder(host, project), "evidence", tree, name);

const bundleNamed = (host: Host, project: Project, id: string): Bundle => ({
  id,
  folder: join(projectFolder(host, project), "bundles", id),
});

const isThere = ({ folder }: Bundle): boolean => existsSync(join(folder, "worker.js"));

export function bundleOf(host: Host, project: Project, tree: string): Bundle | undefined {
  const id = readText(evidenceOf(host, project, tree, "bundle"));
  const bundle = id ? bundleNamed(host, project, id) : undefined;
  return bundle && isThere(bundle) ? bundle : undefined;
}

/** Whether a tree that passed had an app. The record outlasts the bundle. */
export const hadBundle = (host: Host, project: Project, tree: string): boolean =>
  existsSync(evidenceOf(host, project, tree, "bundle"));

function replaceFolder(host: Host, draft: string, folder: string): void {
  makeFolder(dirname(folder));
  moveToTrash(host, folder);
  renameSync(draft, folder);
}

/** Takes over the draft's folder, unless the same content is kept already: an app may be running from that. */
export function keepBundle(host: Host, project: Project, tree: string, draft: Bundle): Bundle {
  const bundle = bundleNamed(host, project, draft.id);
  if (!isThere(bundle)) replaceFolder(host, draft.folder, bundle.folder);
  writeAtomically(evidenceOf(host, project, tree, "bundle"), bundle.id);
  return bundle;
}

export function routesOf(host: Host, project: Project, tree: string): string[] | undefined {
  const text = readText(evidenceOf(host, project, tree, "routes.json"));
  return text ? (JSON.parse(text) as string[]) : undefined;
}

export const keepRoutes = (host: Host, project: Project, tree: string, routes: readonly string[]): void =>
  writeAtomically(evidenceOf(host, project, tree, "routes.json"), JSON.stringify(routes));

export function screenshotsOf(host: Host, project: Project, tree: string): { name: string; path: string }[] {
  const folder = evidenceOf(host, project, tree, "screenshots");
  const names = listFolder(folder).filter((name) => /\.(png|jpe?g)$/.test(name));
  return names.sort().map((name) => ({ name, path: join(folder, name) }));
}

/** Takes over the folder, and gives its new path. */
export function keepScreenshots(host: Host, project: Project, tree: string, draft: string): string {
  const folder = evidenceOf(host, project, tree, "screenshots");
  replaceFolder(host, draft, folder);
  return folder;
}

export const isCode = (path: string): boolean => /\.([cm]?[jt]sx?|html?|css|vue|svelte|wasm)$/i.test(path);

export const hasCode = async ({ git }: Binding, commit: string): Promise<boolean> =>
  (await trackedPaths(git, commit)).some(isCode);
