// The sandbox's paths, resolved as the kernel would. Calls overlap, so a path is never taken to have stopped being
// what it once was: a lookup goes every way that it could have gone at any time so far.

import { lstatSync, readlinkSync } from "node:fs";
import { logUnlessMissing } from "../../host/files/files.ts";
import { GIT, INSIDE, OBJECTS, PLACE } from "../executors/inside.ts";
import { readStart } from "./interpreter.ts";
import { Unaccounted } from "./lines.ts";
import type { Files, ReadKind } from "./trace.ts";

const MOST_PATHS = 500_000;
const MOST_PATH_BYTES = 100_000_000;
const MOST_LEVELS = 256;
const MOST_STEPS = 50_000;
const MOST_LINKS = 40;

const ROOTS = new Map([
  [PLACE, "place"],
  [INSIDE.home, "home"],
  [INSIDE.tmp, "tmp"],
]);
/** Where /var/tmp is a second mount of /tmp, this leads to the same files. */
const FIXED_LINKS = new Map([
  ["/var/tmp", "/tmp"],
  ["/dev/fd", "/proc/self/fd"],
  ["/dev/stdin", "/proc/self/fd/0"],
  ["/dev/stdout", "/proc/self/fd/1"],
  ["/dev/stderr", "/proc/self/fd/2"],
  ["/proc/thread-self", "self/task/0"],
  ["/proc/net", "self/net"],
]);
const NOT_THE_HOSTS = /^\/(?:(?:slipway|proc|dev)(?:\/|$)|var$)/;
const PROCESS_LINK = /^\/proc\/(self|\d+)(?:\/task\/(\d+))?\/(root|cwd|exe|(?:fd|map_files)\/[^/]+)$/;
const GIT_PATH = new RegExp(`^(?:${GIT}|${OBJECTS})(?:/|$)`);
/** What is the same for every candidate. Tools read these to find the root and the ignore rules. */
const SAME_IN_GIT = new Set(
  ["", "/config", "/config.worktree", "/commondir", "/info", "/info/exclude"].map((name) => GIT + name),
);
const NONE: readonly string[] = [];
const DEPTH: Readonly<Record<ReadKind, number>> = { entry: 0, listing: 1, below: 2 };

export interface Path {
  readonly parent: Path | undefined;
  readonly name: string;
  readonly absolute: string;
  readonly level: number;
  /** As a read set spells it. Absent outside the roots, and below what was a link before the run. */
  readonly key: string | undefined;
  /** The text of the link that was here before the run. */
  readonly link: string | undefined;
  children?: Map<string, Path>;
  read?: ReadKind;
  /** The texts of the links that the run made here. */
  made?: Set<string>;
  /** What the run moved or hard-linked here, and when. */
  arrivals?: { readonly from: Path; readonly time: number }[];
  isRemoved?: boolean;
  isWritten?: boolean;
}

export interface Lookup {
  /** Where a relative path may start. */
  readonly from: Iterable<Path>;
  /** What /proc/self/cwd may be. */
  readonly cwds: Iterable<Path>;
  readonly follows: boolean;
  /** Set when it is not enough that the end of a link in /proc has been opened before, and so recorded. */
  readonly mustKnow?: boolean;
}

const bytes = (path: string): Buffer => Buffer.from(path, "latin1");
/** A slice of a string keeps the whole of it in memory. */
const copyOf = (text: string): string => bytes(text).toString("latin1");

/** The sandbox shows the host's files, and the links to them, at the host's own paths. */
function hostLink(absolute: string): string | undefined {
  try {
    const isLink = lstatSync(bytes(absolute), { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? readlinkSync(bytes(absolute), "latin1") : undefined;
  } catch (error) {
    logUnlessMissing("a traced path cannot be read as a link", error);
    return undefined;
  }
}

const isHosts = (absolute: string): boolean => !NOT_THE_HOSTS.test(absolute) && !absolute.startsWith(`${INSIDE.tmp}/`);

export class Paths {
  readonly root: Path = { parent: undefined, name: "", absolute: "", level: 0, key: undefined, link: undefined };
  readonly reads = new Map<string, ReadKind>();
  readsGit = false;
  readonly #files: Files;
  readonly #spent = { paths: 0, bytes: 0, steps: 0, moves: 0 };

  constructor(files: Files) {
    this.#files = files;
  }

  #keep(length: number): void {
    this.#spent.bytes += length;
    if (++this.#spent.paths > MOST_PATHS || this.#spent.bytes > MOST_PATH_BYTES)
      throw new Unaccounted("it used too many paths");
  }

  #step(): void {
    if (++this.#spent.steps > MOST_STEPS) throw new Unaccounted("a path had too many ways to go");
  }

  /** The work for one call is limited, so that no trace can hold up the runner. */
  nextCall(): void {
    this.#spent.steps = 0;
  }

  #child(parent: Path, given: string): Path {
    const known = parent.children?.get(given);
    if (known) return known;
    if (parent.level === MOST_LEVELS) throw new Unaccounted("a path was too deep");
    const name = copyOf(given);
    const absolute = `${parent.absolute}/${name}`;
    this.#keep(absolute.length);
    const hasKey = parent.key !== undefined && parent.link === undefined && absolute !== `${PLACE}/.git`;
    const key = hasKey ? `${parent.key}/${name}` : ROOTS.get(absolute);
    let link: string | undefined;
    if (hasKey) link = this.#files.linkAt(`${parent.key}/${name}`);
    else if (!key) link = FIXED_LINKS.get(absolute) ?? (isHosts(absolute) ? hostLink(absolute) : undefined);
    const path = { parent, name, absolute, level: parent.level + 1, key, link };
    parent.children ??= new Map();
    parent.children.set(name, path);
    return path;
  }

  record(path: Path, kind: ReadKind): void {
    if (path.read && DEPTH[path.read] >= DEPTH[kind]) return;
    path.read = kind;
    if (path.key) this.reads.set(path.key, kind);
    else if (GIT_PATH.test(path.absolute)) this.readsGit ||= kind !== "entry" || !SAME_IN_GIT.has(path.absolute);
  }

  addLink(path: Path, text: string): void {
    if (path.made?.has(text)) return;
    this.#keep(text.length);
    path.made ??= new Set();
    path.made.add(copyOf(text));
  }

  addMove(from: Path, to: Path): void {
    this.#keep(0);
    to.arrivals ??= [];
    to.arrivals.push({ from, time: ++this.#spent.moves });
  }

  /** Where `path` is once `from` has become `to`, if it lies in `from`. */
  moved(path: Path, from: Path, to: Path): Path | undefined {
    this.#step();
    if (path === from) return to;
    const parent = path.parent && this.moved(path.parent, from, to);
    return parent && this.#child(parent, path.name);
  }

  /** The path, and all those from which a chain of moves could have brought something to it. */
  originsOf(path: Path): Path[] {
    if (!mayBeGone(path)) return [path];
    const latest = new Map<Path, number>();
    const visit = (origin: Path, before: number): void => {
      if ((latest.get(origin) ?? 0) >= before) return;
      latest.set(origin, before);
      for (let above: Path | undefined = origin; above; above = above.parent) {
        for (const { from, time } of above.arrivals?.toReversed() ?? []) {
          const source = time < before && this.moved(origin, above, from);
          if (source) visit(source, time);
        }
      }
    };
    visit(path, Number.POSITIVE_INFINITY);
    return [...latest.keys()];
  }

  /** The first bytes of a file, as it was before the run or as it is now. */
  startOf(path: Path, when: "before" | "now"): Buffer | undefined {
    if (path.key) return this.#files.startOf(path.key, when);
    return isHosts(path.absolute) ? readStart(bytes(path.absolute)) : undefined;
  }

  #linksAt(path: Path): readonly string[] {
    if (path.link === undefined && !path.made && !mayBeGone(path)) return NONE;
    const texts: string[] = [];
    for (const { link, made } of this.originsOf(path)) {
      if (link !== undefined) texts.push(link);
      if (made) texts.push(...made);
    }
    return texts;
  }

  /** Every path at which a lookup may end. It records the links on the way, and each folder that `..` leaves. */
  resolve(text: string, lookup: Lookup): Path[] {
    const ends = new Set<Path>();
    let tried: Set<string> | undefined;

    const branch = (from: Path, rest: string, links: number): void => {
      const state = `${links} ${from.absolute}\0${rest}`;
      tried ??= new Set();
      if (links > MOST_LINKS || tried.has(state)) return;
      tried.add(state);
      walk(from, rest, links);
    };

    const throughProcess = ([, pid, thread, name]: string[], rest: string[], links: number): void => {
      const isOwnCwd = name === "cwd" && pid === "self" && (thread ?? "0") === "0";
      const starts = name === "root" ? [this.root] : isOwnCwd ? lookup.cwds : undefined;
      if (!starts && (lookup.mustKnow || rest.some((part) => part !== "" && part !== ".")))
        throw new Unaccounted("it reached a path through /proc");
      for (const start of starts ?? []) branch(start, [".", ...rest].join("/"), links + 1);
    };

    const walk = (from: Path, way: string, links: number): void => {
      const parts = way.split("/");
      let at = way.startsWith("/") ? this.root : from;
      for (let index = 0; index < parts.length; index++) {
        const part = parts[index];
        this.#step();
        if (!part || part === ".") continue;
        if (part === "..") {
          this.record(at, "entry");
          at = at.parent ?? at;
          continue;
        }
        const folder = at;
        at = this.#child(folder, part);
        if (index === parts.length - 1 && !lookup.follows) break;
        const inProcess = !at.key && PROCESS_LINK.exec(at.absolute);
        if (inProcess) {
          throughProcess(inProcess, parts.slice(index + 1), links);
          return;
        }
        for (const link of this.#linksAt(at)) {
          this.record(at, "entry");
          branch(folder, [link, ...parts.slice(index + 1)].join("/"), links + 1);
        }
        if (at.link !== undefined && !mayBeGone(at)) return;
      }
      ends.add(at);
    };

    for (const from of text.startsWith("/") ? [this.root] : lookup.from) walk(from, text, 0);
    return [...ends];
  }
}

/** Whether the run removed or replaced the path, or a folder above it. */
const mayBeGone = (path: Path | undefined): boolean =>
  path !== undefined && (path.isRemoved === true || path.arrivals !== undefined || mayBeGone(path.parent));
