// From the stream that strace writes about one sandbox to what its step read.
import type { ReadKind } from "../../store/queue/verdicts.ts";
import { PLACE } from "../executors/inside.ts";
import { account, placesOf } from "./calls.ts";
import { parseCall, splitLines, Unaccounted } from "./lines.ts";
import { Paths } from "./paths.ts";
import { type Task, Tasks } from "./tasks.ts";

export type { ReadKind };

/** All about the state before the run. No path has a link among its ancestors. */
export interface Reads {
  /** "place/src/a.ts", "home/.cargo/x", "tmp/y", or a bare root such as "place". One latin1 character for each byte. */
  readonly paths: ReadonlyMap<string, ReadKind>;
  /** It read git's metadata, or may have. */
  readonly git: boolean;
  /** Something that the tracer cannot account for, in a few words. The run then depends on the whole tree. */
  readonly unaccounted?: string;
}

/** What the trace does not show. Paths are spelt as in `Reads`, and asked about while the step runs. */
export interface Files {
  /** The text, in latin1, of the link that was at a path before the run. */
  linkAt(path: string): string | undefined;
  /** The first bytes of a file that is run, as `readStart` gives them. "now" is asked only of one that the run wrote. */
  startOf(path: string, when: "before" | "now"): Buffer | undefined;
}

export interface Trace {
  write(chunk: Buffer): void;
  end(): Reads;
}

const LINE = /^(\d+) +(.*)$/s;
const UNFINISHED = / <(?:unfinished|pid changed to \d+) \.\.\.>$/;
const RESUMED = /^<\.\.\. \S+ resumed>/;
const ENDED = /^\+\+\+ (?:exited|killed|superseded by execve in pid (\d+))/;

/** Reads the lines of the step's own tasks. */
function follow(paths: Paths) {
  const tasks = new Tasks(placesOf({ paths }, PLACE));

  function finish(task: Task, rest: string): void {
    const call = parseCall(`${task.unfinished}${rest}`);
    task.unfinished = undefined;
    account({ paths, tasks, task, call: { ...call, result: call.result ?? "?" }, isResumed: true });
  }

  function read(pid: string, text: string): void {
    const task = tasks.get(pid);
    const resumed = RESUMED.exec(text);
    if (resumed && task.unfinished === undefined) throw new Unaccounted("a call ended that had not begun");
    if (resumed) finish(task, text.slice(resumed[0].length));
    if (resumed || text.startsWith("--- ")) return;
    if (task.unfinished !== undefined) finish(task, "");
    const ended = ENDED.exec(text);
    if (ended) {
      tasks.remove(pid);
      if (ended[1]) tasks.renumber(ended[1], pid);
      return;
    }
    const start = text.endsWith(">") ? text.replace(UNFINISHED, "") : text;
    const call = parseCall(start);
    if (start !== text) task.unfinished = start;
    else if (call.result === undefined) throw new Unaccounted("a line of the trace was cut short");
    account({ paths, tasks, task, call, isResumed: false });
  }

  return { read, tasks };
}

/** Never throws. Feed it while the step runs, so that a script which the step wrote is still there to be read. */
export function openTrace(files: Files): Trace {
  const paths = new Paths(files);
  const step = follow(paths);
  let phase: "setting up" | "in place" | "running" | "over" = "setting up";
  let bubblewrap: string | undefined;
  let unaccounted: string | undefined;

  // The first task is bubblewrap, outside. Its child builds the sandbox, goes to the place and starts the step.
  const lines = splitLines((line) => {
    const [, pid, text] = LINE.exec(line) ?? [];
    if (pid === undefined || text === undefined || phase === "over")
      throw new Unaccounted("a line of the trace made no sense");
    bubblewrap ??= pid;
    if (pid === bubblewrap) {
      if (phase === "running" && text.startsWith("+++ exited") && step.tasks.areAllGone) phase = "over";
      return;
    }
    if (phase === "setting up" && text.startsWith(`chdir("${PLACE}"`)) phase = "in place";
    if (phase === "in place" && text.startsWith("execve(")) phase = "running";
    if (phase === "running") step.read(pid, text);
  });

  return {
    write(chunk) {
      try {
        if (unaccounted === undefined) lines.write(chunk);
      } catch (error) {
        unaccounted = error instanceof Unaccounted ? error.message : `the trace could not be read: ${error}`;
      }
    },
    end() {
      if (phase !== "over" || lines.rest() !== "") unaccounted ??= "the trace ended early";
      if (unaccounted !== undefined) return { paths: paths.reads, git: true, unaccounted };
      return { paths: paths.reads, git: paths.readsGit };
    },
  };
}
