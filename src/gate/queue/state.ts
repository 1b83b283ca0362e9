// All that a queue knows, as one value. Times are places in its own sequence of events, never the clock's.
import type { Failure, Move, Submission } from "../../store/queue/submissions.ts";
import type { Candidate, Obstacle } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import type { Shape } from "./schedule.ts";

/** An open submission. */
export interface Member {
  readonly submission: Submission;
  readonly queuedAt: number;
  /** Orders the line. One that has waited for the forge joins behind the newest of that time, so it cancels no run. */
  readonly place: number;
  /** Changes when the items that it is stacked on do, and with them its candidate. */
  readonly parents: string;
  /** Set once the canonical has refused a batch that held it. */
  readonly isSolo?: boolean;
  /** Blamed, and out of the line while its failure is explained. */
  readonly isBlamed?: boolean;
  /** While it waits for the forge: whether a question is under way, or the next is due later. */
  readonly forge?: "asking" | "resting";
}

/** What one submission gave on `onto`, or on the tip alone. */
export interface Formed {
  readonly onto: Candidate | undefined;
  readonly parents: string;
  readonly result: Candidate | Obstacle;
}

/** The trial of a submission's candidate. A failure belongs to its submission, so a new one starts clean. */
export interface Attempt {
  readonly run: number;
  readonly candidate: Candidate;
  readonly trialId?: number;
  /** Not there while it runs. */
  readonly judgement?: Judgement;
  readonly endedAt?: number;
}

/** What one check says of the tip. */
export interface Finding {
  /** The probe that is under way, and the submission that it is recorded for. */
  readonly probe?: { readonly run: number; readonly id: number; readonly isAlone: boolean };
  readonly outcome?: Judgement["outcome"];
  readonly endedAt?: number;
}

/** What holds for as long as the target stays at one tip. */
export interface Tip {
  readonly target: Target;
  /** When it passed every check, if the queue saw it do so. Else 0. */
  readonly passedAt: number;
  readonly findings: ReadonlyMap<string, Finding>;
  /** By submission: on the tip alone, and behind others. */
  readonly alone: ReadonlyMap<number, Formed>;
  readonly behind: ReadonlyMap<number, Formed>;
}

export interface Line {
  readonly shape: Shape;
  readonly candidates: readonly Candidate[];
  /** The submissions that give no candidate, and what becomes of each. */
  readonly obstacles: ReadonlyMap<number, Move>;
}

/** `look` asks for the tip while anything is held. `recheck` probes a red target again. */
export type Timer = "look" | "recheck";

export interface QueueState {
  readonly sequence: number;
  /** In the order of the line. */
  readonly members: ReadonlyMap<number, Member>;
  readonly isPaused: boolean;
  /** How many of the rig's trials may run at once, free or not. */
  readonly slots: number;
  /** The forge's merge call takes one request at a time. */
  readonly isOneByOne: boolean;
  /** The share of recent submissions that were blamed. */
  readonly risk: number;
  /** The one effect that everything else waits for. */
  readonly busy: "looking" | "forming" | "landing" | undefined;
  readonly mustLook: boolean;
  /** What holds every submission, such as a canonical that does not answer. */
  readonly fault: Failure | undefined;
  readonly tip: Tip | undefined;
  /** As last formed in full. */
  readonly line: Line;
  readonly attempts: ReadonlyMap<number, Attempt>;
  /** How often each has rung since it was reset, which doubles its delay. */
  readonly timers: Readonly<Record<Timer, { readonly rung: number; readonly isSet: boolean }>>;
  /** What the store says of each submission that is more than plainly queued. */
  readonly shown: ReadonlyMap<number, Move>;
}

export const NO_LINE: Line = { shape: "prefixes", candidates: [], obstacles: new Map() };
export const UNSET = { rung: 0, isSet: false } as const;

export const EMPTY_QUEUE: QueueState = {
  sequence: 0,
  members: new Map(),
  isPaused: false,
  slots: 0,
  isOneByOne: false,
  risk: 0,
  busy: undefined,
  mustLook: true,
  fault: undefined,
  tip: undefined,
  line: NO_LINE,
  attempts: new Map(),
  timers: { look: UNSET, recheck: UNSET },
  shown: new Map(),
};

export const isResting = ({ members, isPaused }: QueueState): boolean => members.size === 0 || isPaused;
