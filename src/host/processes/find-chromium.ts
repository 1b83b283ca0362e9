import { findProgram } from "./subprocess.ts";

const NAMES = [
  // Homebrew's `chromium` is a script that starts the first of these, which a sandbox must be told to show.
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  ...["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"],
];

export const INSTALL_CHROMIUM =
  process.platform === "darwin"
    ? "Install Chromium or Google Chrome in /Applications."
    : "Install Chromium (on Debian, `apt-get install chromium`). If its folder is new to PATH, run `slipway rig sync`.";

export const findChromium = (path: string | undefined): string | undefined =>
  NAMES.map((name) => findProgram(name, path)).find((program) => program !== undefined);

/** On macOS, the application that the program is a part of. */
export const applicationOf = (program: string): string[] => /^.*?\.app(?=\/)/.exec(program)?.slice(0, 1) ?? [];
