// Writes dist/index.d.ts. It takes seconds and no command needs it, so only `prepare` runs it.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "slipway-types-"));
try {
  const args = ["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json", "--outDir", folder];
  execFileSync(process.execPath, args, { cwd: root, stdio: "inherit" });
  copyFileSync(join(folder, "scripts/public-types.d.ts"), join(root, "dist/index.d.ts"));
} finally {
  rmSync(folder, { recursive: true });
}
