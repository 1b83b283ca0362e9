// The working folders of the traced processes and threads. Strace numbers a task as the host does, and its parent's
// `clone` as the sandbox does; matching the two costs a scan of /proc for each. So a new task may be the child of any
// `clone` that has none yet, and it has a set of possible folders until one of its calls shows the true one.
import { Unaccounted } from "./lines.ts";
import type { Path } from "./paths.ts";

const MOST_TASKS = 20_000;
const MOST_FOLDERS = 1000;

interface Folders {
  cwds: Set<Path>;
  /** Tasks that may share one working folder, as threads do, have the same group at the end of `joined`. */
  group: Group | undefined;
}

interface Group {
  joined?: Group;
}

export interface Task extends Folders {
  /** The start of a call whose end is still to come. */
  unfinished?: string | undefined;
  /** It runs one of these files, which the run wrote, and which were gone before they could be read. */
  unread?: Path[] | undefined;
}

function lastOf(group: Group): Group {
  let last = group;
  while (last.joined) last = last.joined;
  if (last !== group) group.joined = last;
  return last;
}

function addFolders({ cwds }: Folders, more: Iterable<Path>): void {
  for (const folder of more) cwds.add(folder);
  if (cwds.size > MOST_FOLDERS) throw new Unaccounted("a process could have been in too many folders");
}

export class Tasks {
  readonly #live = new Map<string, Task>();
  /** Those in the middle of changing their folder. */
  readonly #moving = new Set<Task>();
  /** What the children that have not been seen yet may inherit. */
  #unborn: Folders & { count: number };

  constructor(firstFolders: Iterable<Path>) {
    this.#unborn = { cwds: new Set(firstFolders), group: undefined, count: 1 };
  }

  get areAllGone(): boolean {
    return this.#live.size === 0;
  }

  get(pid: string): Task {
    const known = this.#live.get(pid);
    if (known) return known;
    if (this.#unborn.count === 0) throw new Unaccounted("a process came from nowhere");
    if (this.#live.size >= MOST_TASKS) throw new Unaccounted("it had too many processes");
    const task = { cwds: new Set(this.#unborn.cwds), group: this.#unborn.group };
    this.#live.set(pid, task);
    this.expectOneLess();
    return task;
  }

  remove(pid: string): void {
    this.#moving.delete(this.get(pid));
    this.#live.delete(pid);
  }

  /** A thread that runs a program takes its process's number. */
  renumber(from: string, to: string): void {
    const task = this.get(from);
    this.#live.delete(from);
    this.#live.set(to, task);
  }

  expectChild(parent: Task, sharesFolder: boolean): void {
    const unborn = this.#unborn;
    unborn.count++;
    addFolders(unborn, parent.cwds);
    if (!sharesFolder) return;
    parent.group ??= {};
    const [own, other] = [lastOf(parent.group), unborn.group && lastOf(unborn.group)];
    if (other && other !== own) own.joined = other;
    unborn.group = own;
  }

  expectOneLess(): void {
    if (--this.#unborn.count <= 0) this.#unborn = { cwds: new Set(), group: undefined, count: 0 };
  }

  /** Strace saw the task in this folder as a call began. */
  saw(task: Task, folders: Path[]): void {
    if (this.#moving.size === 0 && folders.length > 0) task.cwds = new Set(folders);
    else addFolders(task, folders);
  }

  startMoving(task: Task, folders: Path[]): void {
    this.#moving.add(task);
    if (!task.group) return;
    const group = lastOf(task.group);
    // Even a child that shares nothing copies the folder at some point of its parent's `clone`.
    if (this.#unborn.count > 0) addFolders(this.#unborn, folders);
    for (const other of this.#live.values()) {
      if (other !== task && other.group && lastOf(other.group) === group) addFolders(other, folders);
    }
  }

  /** `folders` is absent when the call failed. */
  endMoving(task: Task, folders: Path[] | undefined, overlapped: boolean): void {
    this.#moving.delete(task);
    if (!folders) return;
    // Another thread's change may have come after this one.
    if (!task.group || (!overlapped && this.#moving.size === 0)) task.cwds = new Set();
    addFolders(task, folders);
  }

  /** A folder that is renamed takes along those who are in it. */
  carry(moved: (folder: Path) => Path | undefined): void {
    const known = new Map<Path, Path | undefined>();
    for (const holder of [this.#unborn, ...this.#live.values()]) {
      for (const folder of [...holder.cwds]) {
        if (!known.has(folder)) known.set(folder, moved(folder));
        const to = known.get(folder);
        if (to) addFolders(holder, [to]);
      }
    }
  }
}
