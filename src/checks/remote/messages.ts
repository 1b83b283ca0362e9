// What a runner, the workflow and a worker say to each other through Temporal.
import type { SlipwayError } from "../../host/errors.ts";
import type { Revoked } from "../../store/queue/target-audits.ts";
import type { Policy } from "../policy/types.ts";
import type { Series } from "../series.ts";
import type { Outcome } from "../trial-types.ts";
import type { Trial } from "../verdicts/reuse.ts";
import type { RemoteRequest } from "./request.ts";

export const REPORT = "report";
export const RENEW = "renew";
/** A workflow ends by itself when its runner has not renewed it for this long. */
export const FIRST_LEASE_MS = 15_000;
/** Steps have timeouts of their own. This only keeps what nobody looks after from staying open for ever. */
export const LONGEST = "7 days";

export interface Order extends Pick<Series, "only" | "reuse" | "size" | "submissionId"> {
  readonly policies: readonly Policy[];
  /** The runner's. A worker of another version might pass over a key of the policy. */
  readonly version: string;
  readonly request: RemoteRequest;
  /** What audits of the target have taken away, which each worker must drop too. */
  readonly revoked?: Revoked;
}

/** What a worker adds to one log. The bytes are gzipped: few come along in base64, and many as a `logPart` workflow. */
export interface Report {
  readonly attempt: number;
  /** Counts from 1 in each attempt. */
  readonly serial: number;
  readonly confinement: string;
  /** Below the folder of the trial's logs. */
  readonly file: string;
  /** Starts the file anew, as the log of this step. */
  readonly step?: string;
  readonly inline?: string;
  readonly part?: string;
}

type Faulted = Extract<Outcome, { error: unknown }>;

export type SentOutcome =
  | Exclude<Outcome, Faulted>
  | { readonly kind: Faulted["kind"]; readonly error: Pick<SlipwayError, "exit" | "code" | "message" | "hint"> };

export interface Answer {
  readonly attempt: number;
  readonly confinement: string;
  /** As the worker's own git gives it. `null` when it never got the candidate. */
  readonly tree: string | null;
  /** Their logs are named as in the reports. */
  readonly trials: readonly (Omit<Trial, "outcome"> & { readonly outcome: SentOutcome })[];
}
