// What a scenario is given.

import type * as submit from "../../src/gate/submissions/submit.ts";
import type { Host } from "../../src/host/host.ts";
import type * as binding from "../../src/rigs/binding.ts";
import type * as summon from "../../src/runner-client/summon.ts";
import type * as submissions from "../../src/store/queue/submissions.ts";
import type * as trials from "../../src/store/queue/trials.ts";
import type { Rig } from "../../src/store/repositories/rigs.ts";

export interface Machine {
  readonly path: string;
  readonly canonical: string;
  readonly host: Host;
  readonly rig: Rig;
  git(cwd: string, ...args: string[]): string;
  slipway(...args: string[]): string;
  json(...args: string[]): unknown;
  importInto(cwd: string, stream: string): string;
  settle(): Promise<void>;
  warm(): Promise<void>;
}

export interface Bench {
  machine(options?: { files?: number; policy?: string; settings?: string }): Machine;
  readonly product: typeof binding & typeof submit & typeof summon & typeof submissions & typeof trials;
  readonly samples: number;
  readonly size: Readonly<
    Record<"files" | "workspaces" | "idleSeconds" | "sleepSeconds" | "packages" | "checks", number>
  >;
}
