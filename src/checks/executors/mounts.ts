// Turns "show these paths, hide those" into bubblewrap's mounts, each at the path that it has on the host.

import { lstatSync, readlinkSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { logUnlessMissing } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";

export interface Sight {
  /** Read-only. A path that is missing or out of reach is left out. */
  readonly shown: readonly string[];
  /** Real paths that stay out of sight when they lie below a shown folder. */
  readonly hidden: readonly string[];
  /** A workspace, which keeps its own path. */
  readonly writable?: string;
  /** An empty file, to put over a hidden file. */
  readonly blank: string;
}

/** Folders that steps write to, and that outlive a step. */
export const TEMPORARY = ["/tmp", "/var/tmp"];
const OWN = ["/slipway", "/proc", "/dev"];
const MAX_LINKS = 40;

/** Whether showing a path would cover one of the sandbox's own folders. */
export const isReserved = (path: string): boolean =>
  [...TEMPORARY, ...OWN, "/etc"].some((folder) => isInside(folder, path)) ||
  OWN.some((folder) => isInside(path, folder));

/** A path's real spelling, and every link on the way to it, which the sandbox needs too. */
export function trace(path: string): { real: string; links: [string, string][] } | undefined {
  const links: [string, string][] = [];
  const parts = path.split("/");
  let real = "/";
  try {
    for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
      real = join(real, part);
      if (!lstatSync(real).isSymbolicLink()) continue;
      const target = readlinkSync(real);
      if (links.push([real, target]) > MAX_LINKS) return undefined;
      parts.unshift(...target.split("/"));
      real = isAbsolute(target) ? "/" : dirname(real);
    }
    return { real, links };
  } catch (error) {
    logUnlessMissing("a path to mount cannot be resolved", error);
    return undefined;
  }
}

/** `mount` builds the view; `seal` makes its scaffolding read-only, and comes after all other mounts. */
export function mountArguments({ shown, hidden, writable, blank }: Sight): { mount: string[]; seal: string[] } {
  const traces = shown.flatMap((path) => (isAbsolute(path) ? (trace(path) ?? []) : []));
  const usable = traces.filter(({ real }) => !isReserved(real));
  const reals = new Set(usable.map(({ real }) => real));
  const links = new Map(usable.flatMap((traced) => traced.links));
  const mount: string[] = [];
  const covers: string[] = [];
  const layers: { path: string; isShown: boolean }[] = [];
  const layerOver = (path: string) => layers.findLast((layer) => isInside(path, layer.path));

  function cover(folder: string): void {
    mount.push("--tmpfs", folder);
    covers.push(folder);
    layers.push({ path: folder, isShown: false });
  }

  /** A step could swap a folder in /tmp for a link, which the next step's set-up would follow. A mount stays put. */
  function anchor(path: string): void {
    const temporary = TEMPORARY.find((folder) => isInside(path, folder));
    if (!temporary || layerOver(path) || dirname(path) === temporary) return;
    cover(join(temporary, path.slice(temporary.length).split("/")[1] ?? ""));
  }

  const paths = new Set([...reals, ...links.keys(), ...hidden, ...(writable ? [writable] : [])]);
  for (const path of [...paths].sort((a, b) => a.length - b.length)) {
    const isVisible = layerOver(path)?.isShown ?? false;
    const target = links.get(path);
    if (path === writable || (reals.has(path) && !isVisible)) {
      anchor(path);
      mount.push(path === writable ? "--bind" : "--ro-bind", path, path);
      layers.push({ path, isShown: true });
    } else if (target !== undefined && !isVisible && !isReserved(path)) {
      anchor(path);
      mount.push("--symlink", target, path);
    } else if (isVisible && hidden.includes(path) && !reals.has(path) && trace(path)) {
      if (statSync(path).isDirectory()) cover(path);
      else mount.push("--ro-bind", blank, path);
    }
  }
  return { mount, seal: [...covers, "/"].flatMap((folder) => ["--remount-ro", folder]) };
}
