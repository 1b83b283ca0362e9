// What the compiler declares for this file is dist/index.d.ts. Every type is spelled out, so it imports nothing.
import * as library from "../src/index.ts";

type Spelled<T> = T extends string | number | boolean | null | undefined | AbortSignal
  ? T
  : T extends Promise<infer Value>
    ? Promise<Spelled<Value>>
    : T extends (...args: infer Args) => infer Result
      ? (...args: { [At in keyof Args]: Spelled<Args[At]> }) => Result extends void ? void : Spelled<Result>
      : T extends readonly (infer Element)[]
        ? readonly Spelled<Element>[]
        : T extends object
          ? { [Key in keyof T]: Spelled<T[Key]> }
          : T;

declare function spelled<T>(value: T): Spelled<T>;

export const openSlipway = spelled(library.openSlipway);

export type SlipwayOptions = NonNullable<Parameters<typeof openSlipway>[0]>;
export type Slipway = Awaited<ReturnType<typeof openSlipway>>;
export type Rig = Awaited<ReturnType<Slipway["rig"]>>;
export type Submission = Awaited<ReturnType<Rig["land"]>>;
export type Change = Awaited<ReturnType<Rig["showChange"]>>;
export type Project = Awaited<ReturnType<Slipway["readProject"]>>;

/** What a method throws. */
export interface SlipwayError extends Error {
  readonly code: string;
  readonly hint: string;
}
