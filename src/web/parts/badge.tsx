import type { ComponentChildren } from "preact";

export type Tone = "good" | "bad" | "warn" | "busy" | "idle";

const STATES: Readonly<Record<Tone, readonly string[]>> = {
  good: ["landed", "passed", "deployed", "healthy", "live"],
  bad: ["failed", "conflict", "needs repair", "red"],
  warn: [
    "held",
    "error",
    "lost",
    "refused",
    "paused",
    "uncommitted",
    "reconnecting",
    "repairing",
    "stopped",
    "needs approval",
    "needs you",
    "no worker",
    "was red",
    "plan to review",
    "result to review",
    "waits on the forge",
    "rolled back",
    "placeholder",
  ],
  busy: [
    "testing",
    "running",
    "building",
    "releasing",
    "connecting",
    "planning",
    "working",
    "checking",
    "landing",
    "in the queue",
  ],
  idle: [],
};

export const toneOf = (state: string): Tone =>
  (Object.keys(STATES) as Tone[]).find((tone) => STATES[tone].includes(state)) ?? "idle";

/** Says what kind of thing it is, where a badge says how it stands. */
export const Tag = ({ children }: { children: ComponentChildren }) => <span class="tag">{children}</span>;

export const Badge = ({ state }: { state: string }) => <span class={`badge ${toneOf(state)}`}>{state}</span>;
