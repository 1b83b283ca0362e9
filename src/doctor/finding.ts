import type { Host } from "../host/host.ts";
import type { Settings } from "../settings/settings.ts";

export interface Result {
  readonly ok: boolean;
  readonly message: string;
  readonly hint: string | null;
}

export type Finding = Result & { readonly name: string };

/** What a layer above the gate wants examined. */
export interface Subject {
  readonly name: string;
  examine(host: Host, settings: Settings): Result;
}

export const good = (message: string, hint: string | null = null): Result => ({ ok: true, message, hint });

export const bad = (message: string, hint: string): Result => ({ ok: false, message, hint });
