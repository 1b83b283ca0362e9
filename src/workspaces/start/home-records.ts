// A step's home goes when it ends, so nothing in the workspace may still name it. The step wrote these files: no
// link is followed.
import { lstatSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { INSIDE } from "../../checks/executors/inside.ts";
import { readText, realPath, unlessMissing } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";

/** pnpm refuses to work beside the record of another store, and writes a new one where there is none. */
const PNPM_RECORDS = [".modules.yaml", ".pnpm-workspace-state.json", ".pnpm-workspace-state-v1.json"];
const LARGEST = 64 * 1024 * 1024;

/** `folders`: those of the workspace that may have had an install, from its `root`. `home`: where the host had it. */
export function removeHomeRecords(host: Host, root: string, folders: readonly string[], home?: string): void {
  const homes = [INSIDE.home, ...(home ? [realPath(home)] : [])];
  function namesHome(file: string): boolean {
    const stats = unlessMissing(() => lstatSync(file));
    if (!stats?.isFile() || stats.size > LARGEST || realPath(dirname(file)) !== dirname(file)) return false;
    const text = readText(file) ?? "";
    return homes.some((each) => text.includes(`${each}/`));
  }
  for (const folder of folders.map((each) => join(realPath(root), each))) {
    for (const file of PNPM_RECORDS.map((name) => join(folder, "node_modules", name)).filter(namesHome)) rmSync(file);
    if (!namesHome(join(folder, ".venv/pyvenv.cfg"))) continue;
    rmSync(join(folder, ".venv"), { recursive: true });
    host.warn(`The toolchain step downloaded a Python that only it can use. Run \`uv sync\` in ${folder}.`);
  }
}
