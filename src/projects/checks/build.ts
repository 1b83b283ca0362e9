import { join } from "node:path";
import { BUILD } from "../../checks/policy/built-in.ts";
import type { Check } from "../../checks/policy/types.ts";
import { uniqueName } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import type { Bundle } from "../artifacts.ts";
import { ownCommand, runApart, succeeded } from "./own-command.ts";
import { takeOut, Unfit } from "./take-out.ts";

export interface Build {
  readonly check: Check;
  /** The bundle, once the check has passed. */
  draft(): Bundle | undefined;
  discard(): void;
}

/** The `build` check of one trial. Its bundle waits in `folder`, out of every step's reach. */
export function planBuild(host: Host, folder: string): Build {
  const to = join(folder, `bundle-${uniqueName()}`);
  let draft: Bundle | undefined;
  const discard = (): void => moveToTrash(host, to);
  const perform: Check["perform"] = async (performance) => {
    const { result, left } = await runApart(performance, BUILD, ownCommand(host, ["build"], ["esbuild"]));
    if (!succeeded(result)) return result;
    discard();
    try {
      draft = { id: await takeOut(left, ["worker.js", "public"], to), folder: to };
      return result;
    } catch (error) {
      if (error instanceof Unfit) return { kind: "rejected", reason: `The bundle cannot be served. ${error.message}` };
      throw error;
    }
  };
  return { check: { ...BUILD, perform }, draft: () => draft, discard };
}
