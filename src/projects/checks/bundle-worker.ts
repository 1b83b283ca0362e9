// The inside of the `build` check. It reads the candidate's files, so it runs only under the executor.
import { cpSync, existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { makeFolder } from "../../host/files/files.ts";

const WORKER = "src/worker.ts";

/** Writes `worker.js` and `public/` into `out`. */
export async function bundleWorker(root: string, out: string, say: (line: string) => void): Promise<boolean> {
  if (!existsSync(join(root, WORKER))) {
    say(`error: ${WORKER} is missing. It must export the Worker as its default.`);
    return false;
  }
  const { build } = await import("esbuild");
  const built = await build({
    absWorkingDir: root,
    entryPoints: [WORKER],
    outfile: join(out, "worker.js"),
    bundle: true,
    format: "esm",
    platform: "browser",
    target: "es2022",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*", "node:*"],
    define: { "process.env.NODE_ENV": '"production"' },
    metafile: true,
    logLevel: "warning",
  }).catch((error: unknown) => {
    // esbuild has printed the candidate's mistakes. Anything else is its own failure.
    if (error instanceof Error && "errors" in error) return undefined;
    throw error;
  });
  if (!built) return false;
  if (!Object.values(built.metafile.outputs).some(({ exports }) => exports.includes("default"))) {
    say(`error: ${WORKER} has no default export. End it with \`export default app\`.`);
    return false;
  }
  const [from, to] = [join(root, "public"), join(out, "public")];
  if (lstatSync(from, { throwIfNoEntry: false })) cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  else makeFolder(to);
  say(`Bundled ${WORKER}.`);
  return true;
}
