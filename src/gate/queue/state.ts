// All that a queue knows, as one value. Times are places in its own sequence of events, never the clock's.
import type { Failure, Move, Priority, Submission } from "../../store/queue/submissions.ts";
import type { Candidate, Obstacle } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import type { Shape } from "./schedule.ts";

/** What a submission is predicted to touch. */
export interface Touch {
  readonly checks: readonly string[];
  /** More than half of all checks. */
  readonly isWide: boolean;
  /** Its files and its item. It keeps its place behind a submission that has one of these, or of `follows`, as a tie. */
  readonly ties: readonly string[];
  readonly follows: readonly string[];
}

/** An open submission. */
export interface Member {
  readonly submission: Submission;
  readonly queuedAt: number;
  /** Rises along the line. */
  readonly place: number;
  /** How often each priority has gone ahead of it. */
  readonly passedBy?: Readonly<Partial<Record<Priority, number>>>;
  /** High, with nobody overdue when it joined. Its lane gets the first slot, and takes one if none is free. */
  readonly isUrgent?: boolean;
  /** Changes when the items that it is stacked on do, and with them its candidate. */
  readonly parents: string;
  /** Set once the canonical has refused a batch that held it. */
  readonly isSolo?: boolean;
  /** Blamed, and out of the line while its failure is explained. */
  readonly isBlamed?: boolean;
  /** While it waits for the forge: whether a question is under way, or the next is due later. */
  readonly forge?: "asking" | "resting";
  readonly touch?: Touch;
  /** Since when it has had the right to land before others on its checks. A failure ends that. */
  readonly claim?: number;
  /** Its pass did not hold on a later tip, against the prediction. */
  readonly isUnproved?: boolean;
  /** The failed checks that its batch has been sifted on, and those that it is to be tried on alone. */
  readonly siftedOn?: readonly string[];
  readonly suspectOf?: readonly string[];
}

/** What one submission gave on `onto`, or on the tip alone. */
export interface Formed {
  readonly onto: Candidate | undefined;
  readonly parents: string;
  readonly result: Candidate | Obstacle;
}

export const awaitsRegeneration = (result: Formed["result"]): boolean =>
  result.kind === "obstacle" && result.waiting?.code === "regenerate";

/** The trial of a submission's candidate. A failure belongs to its submission, so a new one starts clean. */
export interface Attempt {
  readonly run: number;
  readonly candidate: Candidate;
  /** The target's commit that it adds its submissions to, and how many of those have yet to land. */
  readonly ground: Target;
  readonly size: number;
  /** It runs only these checks, so its pass lands nothing. */
  readonly only?: readonly string[];
  /** Whether its tree lacks another lane's landing, and whether that touched a check of its lane. */
  readonly isBehind?: boolean;
  readonly isOutdated?: boolean;
  readonly trialId?: number;
  /** Not there while it runs. */
  readonly judgement?: Judgement;
  readonly endedAt?: number;
}

/** What one check says of a commit that the target has been at. */
export interface Finding {
  readonly at: string;
  readonly check: string;
  /** The run that is under way. */
  readonly probe?: number;
  readonly outcome?: Judgement["outcome"];
  readonly endedAt?: number;
}

export const findingKey = ({ tip }: Target, check: string): string => `${tip} ${check}`;

/** What holds for as long as the target stays at one tip. */
export interface Tip {
  readonly target: Target;
  /** When it passed every check, if the queue saw it do so. Else 0. */
  readonly passedAt: number;
  /** Also of earlier tips, while a trial on one of them stands. */
  readonly findings: ReadonlyMap<string, Finding>;
  /** By submission: on the tip alone, and behind others. */
  readonly alone: ReadonlyMap<number, Formed>;
  readonly behind: ReadonlyMap<number, Formed>;
}

/** The keys of the two lanes that are not some checks' own. */
export const MAIN = "main";
export const UNPROVED = "unproved";

export interface Lane {
  readonly key: string;
  readonly members: readonly Member[];
  /** Those that its members touch. Not there when it is the only lane, for want of a prediction. */
  readonly checks?: ReadonlySet<string>;
  /** Its members are the suspects of a failed batch. */
  readonly isSifting?: boolean;
  /** Its members are one batch that is under way, so none joins it and no limit cuts it. */
  readonly isFixed?: boolean;
  /** Other lanes land on its checks. */
  readonly isContested?: boolean;
}

/** A lane's candidates. */
export interface Line {
  readonly lane: Lane;
  /** What they were formed on, and whether a landing has touched the lane's checks since. */
  readonly target: Target;
  readonly isOutdated?: boolean;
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
  readonly busy: "looking" | "predicting" | "forming" | "proving" | "landing" | undefined;
  readonly mustLook: boolean;
  readonly mustPredict: boolean;
  /** What holds every submission, such as a canonical that does not answer. */
  readonly fault: Failure | undefined;
  readonly tip: Tip | undefined;
  /** As last formed in full. */
  readonly lines: readonly Line[];
  readonly attempts: ReadonlyMap<number, Attempt>;
  /** How often each has rung since it was reset, which doubles its delay. */
  readonly timers: Readonly<Record<Timer, { readonly rung: number; readonly isSet: boolean }>>;
  /** What the store says of each submission that is more than plainly queued. */
  readonly shown: ReadonlyMap<number, Move>;
}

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
  mustPredict: false,
  fault: undefined,
  tip: undefined,
  lines: [],
  attempts: new Map(),
  timers: { look: UNSET, recheck: UNSET },
  shown: new Map(),
};

export const isResting = ({ members, isPaused }: QueueState): boolean => members.size === 0 || isPaused;
