// What the compiler declares for this file is dist/index.d.ts. Every type is spelled out, so it imports nothing.
import type { ChangeView } from "../src/changes/view.ts";
import type { SubmissionView } from "../src/gate/submissions/view.ts";
import type { ErrorCode } from "../src/host/error-codes.ts";
import type * as library from "../src/index.ts";
import type { Failure as StoredFailure } from "../src/store/queue/submissions.ts";

type Same<A, B> = [A, keyof A] extends [B, keyof B] ? ([B, keyof B] extends [A, keyof A] ? true : false) : false;

/** Renaming the keys keeps the compiler from copying a field's annotation, which would need an import. */
type Members<T> = T extends object ? { [Key in keyof T as `${Key & string}`]: Spelled<T[Key]> } : never;

/** A union that is taken apart and joined again loses its name. */
type Spelled<T> = Joined<T extends unknown ? [T] : never>;
type Joined<Parts> = Parts extends [infer Part] ? SpelledPart<Part> : never;

type SpelledPart<T> = T extends string | number | boolean | null | undefined | AbortSignal
  ? T
  : T extends Promise<infer Value>
    ? Promise<Spelled<Value>>
    : T extends (...args: infer Args) => infer Result
      ? (...args: { [At in keyof Args]: Spelled<Args[At]> }) => Result extends void ? void : Spelled<Result>
      : T extends readonly (infer Element)[]
        ? readonly Spelled<Element>[]
        : T extends object
          ? Named<T>
          : T;

type Named<T> =
  Same<T, SubmissionView> extends true
    ? Submission
    : Same<T, ChangeView> extends true
      ? Change
      : Same<T, StoredFailure> extends true
        ? Failure
        : Same<T, library.Rig> extends true
          ? Rig
          : Members<T>;

declare function spelled<T>(): Members<T>;

const submission = spelled<SubmissionView>();
const change = spelled<ChangeView>();
const failure = spelled<StoredFailure>();
const rig = spelled<library.Rig>();
const slipway = spelled<library.Slipway>();
const options = spelled<library.SlipwayOptions>();
const error = spelled<{ readonly code: ErrorCode; readonly hint: string }>();

// An interface keeps its name wherever it is used.
export interface Submission extends Readonly<typeof submission> {}
export interface Change extends Readonly<typeof change> {}
export interface Failure extends Readonly<typeof failure> {}
export interface Rig extends Readonly<typeof rig> {}
export interface Slipway extends Readonly<typeof slipway> {}
export interface SlipwayOptions extends Readonly<typeof options> {}
export type Project = Awaited<ReturnType<Slipway["readProject"]>>;

/** What a method throws. */
export interface SlipwayError extends Error, Readonly<typeof error> {}

export declare function openSlipway(options?: SlipwayOptions): Promise<Slipway>;
