// Writes dist/index.d.ts. It takes seconds and no command needs it, so the tests' build leaves it out.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "slipway-types-"));
try {
  const args = ["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json", "--outDir", folder];
  execFileSync(process.execPath, args, { cwd: root, stdio: "inherit" });
  const types = readFileSync(join(folder, "scripts/public-types.d.ts"), "utf8");
  const gap = /^.*(\bimport[ (]|[ <]any\b).*$/m.exec(types);
  if (gap) throw new Error(`scripts/public-types.ts does not spell out this type: ${gap[0].trim()}`);
  // The same types, for a caller who imports and for one who requires.
  for (const name of ["index.d.ts", "index.d.cts"]) writeFileSync(join(root, "dist", name), types);
} finally {
  rmSync(folder, { recursive: true });
}
