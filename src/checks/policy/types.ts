import type { SlipwayError } from "../../host/errors.ts";
import type { Executor, Stage, Step, StepOptions, StepResult } from "../executors/executor.ts";

export const POLICY_FILE = "slipway.toml";
/** The toolchain step's name in runs and failures. No check may take it, nor "policy". */
export const TOOLCHAIN = "toolchain";
/** The name that a failure has when the tree itself cannot be checked out. */
export const CHECKOUT = "checkout";

export interface PolicyStep extends Step {
  /** The tracked files that it may change. */
  readonly writes?: readonly string[];
}

export interface Toolchain extends PolicyStep {
  readonly skipOnCacheHit: boolean;
}

export interface Performance {
  readonly executor: Executor;
  readonly stage: Stage;
  readonly options: StepOptions;
}

/** `rejected`: the host itself found the candidate at fault, for example in what a step left. */
export type Performed = StepResult | { readonly kind: "rejected"; readonly reason: string };

export interface Check extends PolicyStep {
  readonly name: string;
  readonly inputs: readonly string[] | undefined;
  readonly retries: number;
  /** The checks that it runs after, and whose files it sees. Absent: all above it. */
  readonly needs?: readonly string[];
  /** It is one check for each folder or file that these name. */
  readonly each?: readonly string[];
  /** Its verdict depends on what it read. */
  readonly trace?: boolean;
  /** `undefined`: Slipway works it out. */
  readonly readsBase?: boolean;
  /** Runs a built-in check, in place of `run`. */
  readonly perform?: (performance: Performance) => Promise<Performed>;
  /** What else a built-in check's verdict depends on. */
  readonly keyedOn?: unknown;
  /** What an earlier pass left is gone, so that pass cannot be reused. */
  readonly mustRun?: boolean;
}

/** Rebuilds files that both sides of a merge changed, such as a lock file. */
export interface RegenerateRule extends Step {
  /** The files that it rebuilds, which are the only tracked ones that it may change. */
  readonly paths: readonly string[];
}

export interface CacheRule {
  readonly key: readonly string[];
  /** All in the checkout, or all in the steps' home and beginning with `~/`. */
  readonly paths: readonly string[];
  readonly workspaces: boolean;
  /** Whether a cache of another key is restored when none has this one. Absent: it is. */
  readonly partial?: boolean;
}

export const isInHome = (path: string): boolean => path.startsWith("~/");

export interface Policy {
  /** The container image that every step runs in. */
  readonly image?: string;
  readonly toolchain: Toolchain | undefined;
  /** Empty only in a project's own file, before the built-in ones are added. */
  readonly checks: readonly Check[];
  readonly regenerate?: readonly RegenerateRule[];
  readonly caches: readonly CacheRule[];
  readonly style: "merge" | "squash" | "rebase";
  /** Work that changes these paths lands only once it is approved. */
  readonly approval?: readonly string[];
  /** How often an idle gate checks the target afresh. Absent: never. */
  readonly auditMs?: number;
  /** A project's policy, whose steps are planned anew for each candidate. */
  readonly hasBuiltIns?: true;
}

/** What a tree has for a policy. `id` is the file's object id. */
export type PolicyState =
  | { readonly kind: "none"; readonly id: undefined }
  | { readonly kind: "valid"; readonly id: string; readonly policy: Policy }
  | { readonly kind: "invalid"; readonly id: string; readonly error: SlipwayError };
