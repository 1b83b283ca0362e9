import type { Readable } from "node:stream";
import type { Environment } from "../../host/host.ts";

/** A server that runs beside a check, with its network and its files. */
export interface Service extends Pick<Step, "run" | "env"> {
  readonly name: string;
  /** A command that passes once the check may begin. */
  readonly ready?: string;
  /** For getting ready. */
  readonly timeoutMs: number;
}

/** One command: a policy's toolchain step, a check, or an agent. */
export interface Step {
  readonly run: string;
  readonly timeoutMs: number;
  /** The limit is Slipway's own, so running out of it on a busy machine gives no verdict. */
  readonly excusesLoad?: true;
  /** `false`: a private loopback. `true`: the host's network. A list: those hosts only. */
  readonly network: boolean | readonly string[];
  /** From the policy, so only `scriptOf` may pass them on. */
  readonly env?: Readonly<Record<string, string>>;
  /** Started by `runWithServices`, not by the executor. */
  readonly services?: readonly Service[];
}

/** A throwaway layer over the folder, so that a step cannot change the folder itself. */
export interface Overlay {
  /** Read-only folders under the stage's own, which wins where both have a file. */
  readonly lower: readonly string[];
  /** Read-only folders over the stage's own, the lowest first. */
  readonly higher?: readonly string[];
  readonly upper: string;
  readonly work: string;
}

/** What the steps of one candidate share. */
export interface Stage {
  /** The place, or the workspace for `start --setup` and for an agent. */
  readonly folder: string;
  /** A place appears at one fixed path. A workspace keeps its own, which virtualenvs embed. */
  readonly kind: "place" | "workspace";
  readonly overlay?: Overlay;
  /** With an overlay: read-only folders under the home and the temporary folder, the lowest first. */
  readonly inherited?: { readonly home: readonly string[]; readonly tmp: readonly string[] };
  /** With an overlay: what the step writes becomes a layer. */
  readonly isCaptured?: boolean;
  /** An empty private folder. The executor keeps the steps' home, temporary files and git view in it. */
  readonly scratch: string;
  /** The worktree's git dir on the host, and the commit that is checked out. Without one, steps see no repository. */
  readonly gitDir: string | undefined;
  readonly head: string;
  /** The target's branch and its tip, which steps find in `SLIPWAY_BASE`. */
  readonly target: string;
  readonly base: string;
  /** More paths of the host that every step may read. */
  readonly shown?: readonly string[];
  /** Names of files in a workspace's root that no step may change. */
  readonly readOnly?: readonly string[];
  /** More variables for every step. */
  readonly env?: Environment;
  readonly common?: Common;
}

/** For stages that lie over one place: what would be the same for each is worked out once. */
export interface Common {
  /** Like a stage's own, but it outlasts them all. */
  readonly scratch: string;
  readonly known: Map<string, unknown>;
}

export function inCommon<T>({ common }: Stage, name: string, work: () => T): T {
  if (!common) return work();
  if (!common.known.has(name)) common.known.set(name, work());
  return common.known.get(name) as T;
}

interface Refusals {
  /** A limit of the host's that the step ran into, to follow "hit" in a sentence. */
  readonly limit?: string;
  /** What the step asked for and its list of hosts does not allow, each as `host:port`. Never empty. */
  readonly refused?: readonly string[];
}

export type StepResult =
  | ({ readonly kind: "exited"; readonly status: number } & Refusals)
  | ({ readonly kind: "timed-out" } & Refusals)
  | { readonly kind: "cancelled" }
  /** The executor or the host failed, which says nothing about the candidate. */
  | { readonly kind: "lost"; readonly reason: string; readonly wasKilled?: boolean };

export const TOO_BUSY: StepResult = { kind: "lost", reason: "This machine was too busy to finish it." };

export interface StepOptions {
  /** Gets standard output and standard error as one stream. */
  readonly output: (chunk: Buffer) => void;
  /** Takes standard output out of that stream. */
  readonly stdout?: (chunk: Buffer) => void;
  /** Standard input, which is otherwise empty. A step need not read it. */
  readonly input?: string | Readable;
  readonly signal?: AbortSignal;
  /** Runs the step under the tracer, and gets the stream for `openTrace`. Ask `whyNoTrace` first. */
  readonly trace?: (chunk: Buffer) => void;
}

/** Runs one step to its end. No process of the step is left when it resolves, but see `spendsPlaces`. */
export type RunStep = (step: Step, options: StepOptions) => Promise<StepResult>;

/** What a policy asks of an executor, besides its steps. */
export interface Needs {
  readonly image?: string;
  readonly hasBuiltIns?: true;
  readonly toolchain?: Pick<Step, "run"> | undefined;
}

export interface Executor {
  readonly name: string;
  /** What it enforces, in a few words, for verdicts and trailers. */
  readonly confinement: string;
  /** Whether a stage may have an overlay. */
  readonly overlays: boolean;
  /** The `PATH` that steps get. */
  readonly path: string;
  /** A digest of all else that it shows or passes to a step, for verdict keys. */
  readonly grants: string;
  /** What it lends to steps and no log may show, line by line, the longest first. */
  readonly secrets: readonly string[];
  /** Whether a step without the network sees nothing of the host but its toolchains. */
  readonly sealed: boolean;
  /** The image that steps run in. Its id keys verdicts and caches. */
  readonly image?: { readonly name: string; readonly id: string };
  /** For an executor that depends on the policy. Call `executorFor`, which works for all. */
  forPolicy?(needs: Needs): Promise<Executor>;
  /** Set when a step without the network cannot listen on any port, as under Seatbelt. */
  readonly lacksLoopback?: boolean;
  /** Set when a step has no loopback but the host's own. */
  readonly sharesLoopback?: boolean;
  /** Set when a process can outlive its step and still write to the place, so no other candidate may get that. */
  readonly spendsPlaces?: boolean;
  /** Why steps cannot be traced on this host, or `undefined` when they can. Absent: this executor never traces. */
  whyNoTrace?(): Promise<string | undefined>;
  /** Throws a fault when it cannot enforce what the step says. There is no silent downgrade. */
  admit(step: Step): void;
  open(stage: Stage): Promise<RunStep>;
}
