export const short = (commit: string): string => commit.slice(0, 7);

/** Markup cannot stop a direction override from reordering the text around it, so it is spelled out like the rest. */
export const spelledOut = (text: string): string =>
  text.replace(
    /(?![\n\t])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** The browser check names a file or folder for a reader at the server's terminal. The page shows the pictures instead. */
export const withoutFolder = (text: string): string =>
  text.replace(/^Screenshot[a-z ]*: \/.*(\/evidence\/\w+\/screenshots(\/[\w-]+\.png)?|…)$\n?/gm, "");

/** Some programs colour their output and redraw its lines even without a terminal. */
export const plainLog = (text: string): string =>
  spelledOut(
    withoutFolder(text)
      .replace(/\p{Cc}\[[\d;?]*[a-z]/giu, "")
      .replace(/\r+\n?/g, "\n"),
  );

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 100) / 10);
  if (seconds < 10) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}

export function ago(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return "just now";
  return minutes < 60 ? `${minutes} min ago` : `${count(Math.floor(minutes / 60), "hour")} ago`;
}

/** The year is left out while it is this one. */
export const dayOf = (date: Date, now: Date): string =>
  date.toLocaleDateString([], {
    day: "numeric",
    month: "short",
    year: date.getFullYear() === now.getFullYear() ? undefined : "numeric",
  });

export const dated = (date: Date, now: Date): string =>
  `${dayOf(date, now)}, ${date.toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" })}`;

export const someOf = (names: readonly string[]): string =>
  names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
