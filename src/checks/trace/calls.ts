// What each system call learns about paths, and what it does to them.
import { interpreterOf } from "./interpreter.ts";
import { type Call, descriptorOf, errorOf, hasFlag, socketsOf, stringOf, Unaccounted } from "./lines.ts";
import type { Path, Paths } from "./paths.ts";
import type { Task, Tasks } from "./tasks.ts";
import type { ReadKind } from "./trace.ts";

export interface Scene {
  readonly paths: Paths;
  readonly tasks: Tasks;
  readonly task: Task;
  readonly call: Call;
  /** Other lines came between the call's start and this, its end. */
  readonly isResumed: boolean;
}

/** The index of a path among the arguments, or those of a folder's descriptor and a path. */
type Operand = number | readonly [folder: number, path: number];
type Rule = (scene: Scene) => void;

const AT: Operand = [0, 1];
const NO_FOLLOW = /\b(?:AT_SYMLINK_NOFOLLOW|O_NOFOLLOW|IN_DONT_FOLLOW|FAN_MARK_DONT_FOLLOW)\b/;
/** With these errors, the kernel had no more of the argument than strace has. */
const NO_ARGUMENT = new Set(["EFAULT", "EBADF", "ENAMETOOLONG"]);
const MOST_INTERPRETERS = 6;

/** Strace cannot read the memory of a process that is being killed, which learns nothing from the call either. */
const isCutOff = ({ result }: Call): boolean => result === undefined || /^\?(?: <|$)/.test(result);

function unreadable({ call }: Scene): Path[] {
  if (isCutOff(call) || NO_ARGUMENT.has(errorOf(call) ?? "")) return [];
  throw new Unaccounted(`a path of ${call.name} could not be read`);
}

/** Where a descriptor leads. */
export function placesOf({ paths }: Pick<Scene, "paths">, name: string): Path[] {
  if (!name.startsWith("/")) return [];
  // Strace before 5.19 leaves the kernel's note in the name.
  const names = name.endsWith(" (deleted)") ? [name, name.slice(0, -" (deleted)".length)] : [name];
  return names.flatMap((text) => paths.resolve(text, { from: [], cwds: [], follows: false }));
}

function descriptor(scene: Scene, index: number): Iterable<Path> {
  const arg = scene.call.args[index] ?? "";
  if (arg.startsWith("AT_FDCWD")) return scene.task.cwds;
  const name = descriptorOf(arg);
  return name === undefined ? unreadable(scene) : placesOf(scene, name);
}

function lookUp(scene: Scene, text: string, from: Iterable<Path>, follows: boolean, mustKnow = false): Path[] {
  const { paths, task, call } = scene;
  const ends = paths.resolve(text, { from, cwds: task.cwds, follows, mustKnow });
  for (const end of ends) paths.record(end, "entry");
  if (call.result?.startsWith("-1 ENOTDIR")) {
    for (const end of ends) for (let above = end.parent; above; above = above.parent) paths.record(above, "entry");
  }
  return ends;
}

/** Records an operand as an entry, and gives the paths that it may be. */
function find(scene: Scene, operand: Operand, follows: boolean, mustKnow = false): Path[] {
  const isPlain = typeof operand === "number";
  const arg = scene.call.args[isPlain ? operand : operand[1]] ?? "";
  const text = arg === "NULL" ? "" : stringOf(arg);
  if (text === undefined) return unreadable(scene);
  if (isPlain && text === "") return [];
  const from = isPlain || text.startsWith("/") ? scene.task.cwds : descriptor(scene, operand[0]);
  return lookUp(scene, text, from, follows, mustKnow);
}

function recordAll({ paths }: Scene, found: Iterable<Path>, kind: ReadKind): void {
  for (const path of found) paths.record(path, kind);
}

/** Whether something can be made depends on its folder being there. */
function made(scene: Scene, found: Path[]): Path[] {
  for (const { parent } of found) if (parent) scene.paths.record(parent, "entry");
  return found;
}

const mayHaveWorked = ({ call }: Scene): boolean => errorOf(call) === undefined;

/** For a call that changes nothing for later lookups, so that its end is soon enough. */
const atEnd =
  (rule: Rule): Rule =>
  (scene) => {
    if (scene.call.result !== undefined) rule(scene);
  };

const looks = (operand: Operand): Rule =>
  atEnd((scene) => {
    // That is a descriptor alone, which was recorded when it was opened.
    if (operand === AT && ["NULL", '""'].includes(scene.call.args[1] ?? "")) return;
    find(scene, operand, !hasFlag(scene.call, NO_FOLLOW));
  });
const looksAtLink = (operand: Operand): Rule => atEnd((scene) => find(scene, operand, false));
const makes = (operand: Operand): Rule => atEnd((scene) => made(scene, find(scene, operand, false)));

const opens = (operand: Operand): Rule =>
  atEnd((scene) => {
    const { call, task } = scene;
    if (hasFlag(call, /RESOLVE_IN_ROOT/)) throw new Unaccounted("it opened a path under another root");
    const found = find(scene, operand, !hasFlag(call, NO_FOLLOW));
    // The kernel's own word on what was opened. What has no name any more, such as the step's output, is no path.
    const opened = !call.result?.includes("(deleted)") && descriptorOf(call.result ?? "");
    if (opened && !found.some(({ absolute }) => absolute === opened)) found.push(...placesOf(scene, opened));
    recordAll(scene, found, "entry");
    if (call.name === "creat" || hasFlag(call, /O_(?:CREAT|WRONLY|RDWR)/)) {
      for (const path of made(scene, found)) path.isWritten = true;
    }
    // An interpreter opens its script, and a compiled program does not open itself.
    if (task.unread?.some((path) => found.includes(path)))
      throw new Unaccounted("it ran a script that it then removed");
  });

const removes =
  (operand: Operand): Rule =>
  (scene) => {
    const found = find(scene, operand, false);
    if (scene.call.name === "rmdir" || hasFlag(scene.call, /AT_REMOVEDIR/)) recordAll(scene, found, "listing");
    if (mayHaveWorked(scene)) for (const path of found) path.isRemoved = true;
  };

const makesLink =
  (operand: Operand): Rule =>
  (scene) => {
    const found = made(scene, find(scene, operand, false));
    const text = stringOf(scene.call.args[0] ?? "");
    if (text === undefined) unreadable(scene);
    else if (mayHaveWorked(scene)) for (const path of found) scene.paths.addLink(path, text);
  };

const hardLinks =
  (source: Operand, target: Operand): Rule =>
  (scene) => {
    const sources = find(scene, source, hasFlag(scene.call, /AT_SYMLINK_FOLLOW/));
    const targets = made(scene, find(scene, target, false));
    if (!mayHaveWorked(scene)) return;
    // Either name can now change the other's content.
    for (const path of [...sources, ...targets]) path.isWritten = true;
    for (const from of sources) for (const to of targets) scene.paths.addMove(from, to);
  };

function move(scene: Scene, sources: Path[], targets: Path[]): void {
  const { paths, tasks, call } = scene;
  if (call.result !== undefined) recordAll(scene, sources, "below");
  for (const from of sources) {
    from.isRemoved = true;
    for (const to of targets) {
      paths.addMove(from, to);
      tasks.carry((folder) => paths.moved(folder, from, to));
    }
  }
}

const renames =
  (source: Operand, target: Operand): Rule =>
  (scene) => {
    const sources = find(scene, source, false);
    const targets = made(scene, find(scene, target, false));
    // Only an empty folder can be replaced.
    recordAll(scene, targets, "listing");
    if (!mayHaveWorked(scene)) return;
    move(scene, sources, targets);
    if (hasFlag(scene.call, /RENAME_EXCHANGE/)) move(scene, targets, sources);
  };

function readInterpreters(scene: Scene, program: Path, depth: number): void {
  const { paths, task } = scene;
  const origins = paths.originsOf(program);
  const starts = origins.map((origin) => paths.startOf(origin, "before"));
  if (origins.some(({ isWritten }) => isWritten)) {
    const now = paths.startOf(program, "now");
    if (now?.length) starts.push(now);
    else if (mayHaveWorked(scene)) task.unread = [...(task.unread ?? []), program];
  }
  for (const interpreter of new Set(starts.map((start) => start && interpreterOf(start)))) {
    if (interpreter === null && program.key) throw new Unaccounted("a program's loader could not be read");
    if (!interpreter || depth === MOST_INTERPRETERS) continue;
    for (const next of lookUp(scene, interpreter, task.cwds, true, true)) readInterpreters(scene, next, depth + 1);
  }
}

const runs = (operand: Operand): Rule =>
  atEnd((scene) => {
    // That program runs already, so it has been recorded.
    if (scene.call.args[0] === '"/proc/self/exe"') return;
    if (scene.call.args[0]?.includes("(deleted)")) throw new Unaccounted("it ran a file that has no name");
    if (mayHaveWorked(scene)) scene.task.unread = undefined;
    for (const program of find(scene, operand, true, true)) readInterpreters(scene, program, 0);
  });

const changesFolder =
  (destination: (scene: Scene) => Path[]): Rule =>
  (scene) => {
    const { tasks, task, call, isResumed } = scene;
    const folders = destination(scene);
    if (mayHaveWorked(scene)) tasks.startMoving(task, folders);
    if (call.result !== undefined) tasks.endMoving(task, mayHaveWorked(scene) ? folders : undefined, isResumed);
  };

const forks: Rule = (scene) => {
  const { tasks, task, call, isResumed } = scene;
  if (hasFlag(call, /CLONE_UNTRACED/)) throw new Unaccounted("it started a process that cannot be traced");
  // Flags that cannot be read may say anything.
  const sharesFolder = hasFlag(call, /CLONE_FS\b/) || (call.name === "clone3" && !hasFlag(call, /flags=/));
  if (!isResumed) tasks.expectChild(task, sharesFolder);
  if (!mayHaveWorked(scene)) tasks.expectOneLess();
};

const usesSockets: Rule = atEnd((scene) => {
  for (const text of socketsOf(scene.call)) {
    const found = lookUp(scene, text, scene.task.cwds, true);
    if (scene.call.name === "bind") made(scene, found);
  }
});

const unaccounted: Rule = ({ call }) => {
  throw new Unaccounted(`it called ${call.name.slice(0, 40)}`);
};

/** Strace has no name for a call that is newer than it, nor for one whose process was killed as it began. */
const nameless: Rule = (scene) => {
  if (!isCutOff(scene.call) && errorOf(scene.call) !== "ENOSYS") unaccounted(scene);
};

const unaccountedWith =
  (flag: RegExp): Rule =>
  (scene) => {
    if (hasFlag(scene.call, flag)) unaccounted(scene);
  };

const TABLE: readonly (readonly [names: string, rule: Rule])[] = [
  ["open creat", opens(0)],
  ["openat openat2", opens(AT)],
  ["stat stat64 oldstat statfs statfs64 access truncate truncate64 chmod chown chown32 utime utimes", looks(0)],
  ["getxattr setxattr listxattr removexattr", looks(0)],
  ["lstat lstat64 oldlstat readlink lchown lchown32 lgetxattr lsetxattr llistxattr lremovexattr", looksAtLink(0)],
  ["newfstatat fstatat64 statx faccessat faccessat2 fchmodat fchownat name_to_handle_at", looks(AT)],
  ["futimesat utimensat utimensat_time64", looks(AT)],
  ["readlinkat", looksAtLink(AT)],
  ["inotify_add_watch", looks(1)],
  ["fanotify_mark", looks([3, 4])],
  ["getdents getdents64 readdir", atEnd((scene) => recordAll(scene, descriptor(scene, 0), "listing"))],
  ["mkdir mknod", makes(0)],
  ["mkdirat mknodat", makes(AT)],
  ["unlink rmdir", removes(0)],
  ["unlinkat", removes(AT)],
  ["symlink", makesLink(1)],
  ["symlinkat", makesLink([1, 2])],
  ["link", hardLinks(0, 1)],
  ["linkat", hardLinks(AT, [2, 3])],
  ["rename", renames(0, 1)],
  ["renameat renameat2", renames(AT, [2, 3])],
  ["execve", runs(0)],
  ["execveat", runs(AT)],
  ["chdir", changesFolder((scene) => find(scene, 0, true, true))],
  ["fchdir", changesFolder((scene) => [...descriptor(scene, 0)])],
  ["fork vfork clone clone2 clone3", forks],
  ["bind connect sendto sendmsg sendmmsg", usesSockets],
  // A new thread makes one of the first two at once, which ends the doubt about whose child it is.
  ["set_robust_list sigaltstack getcwd", () => {}],
  ["unshare", unaccountedWith(/CLONE_NEW/)],
  // Such a filter can let a call pass without the tracer.
  ["seccomp", unaccountedWith(/NEW_LISTENER/)],
  ["setns ptrace open_by_handle_at fsopen fsmount", unaccounted],
];

const RULES = new Map(TABLE.flatMap(([names, rule]) => names.split(" ").map((name) => [name, rule] as const)));

/** Strace is asked for these, and for all others that take a path, such as `mount` and `chroot`. */
export const KNOWN_CALLS = [...RULES.keys()];

/** A call that other lines interrupt comes twice: at its start, from when it may take effect, and at its end. */
export function account(scene: Scene): void {
  scene.paths.nextCall();
  const [first = ""] = scene.call.args;
  const cwd = !scene.isResumed && first.startsWith("AT_FDCWD<") && descriptorOf(first);
  const [known, other] = scene.task.cwds;
  if (cwd && (other || known?.absolute !== cwd)) scene.tasks.saw(scene.task, placesOf(scene, cwd));
  const { name } = scene.call;
  (RULES.get(name) ?? (/^(?:\?|syscall_)/.test(name) ? nameless : unaccounted))(scene);
}
