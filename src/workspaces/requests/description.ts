// A description ends in a hidden mark with its digest, so the forge's own copy says whether anyone has edited it.
import type { LoggedCommit } from "../../git/history/log.ts";
import { refusal } from "../../host/errors.ts";
import { clip, digest, oneLine, printable } from "../../host/values/text.ts";

const LONGEST_TITLE = 240;
const LONGEST_BODY = 60_000;
const MARK = /^(.*)<!-- slipway (given|made) (\w+) -->$/s;

export const LISTED_COMMITS = 50;

export interface Wording {
  readonly title?: string;
  readonly body?: string;
  /** Left out, an open request stays as it is. */
  readonly draft?: boolean;
}

export interface Description {
  /** Whether the user gave it, or Slipway made it from the commits. */
  readonly source: "given" | "made";
  readonly text: string;
}

/** Forges trim a description, and a browser sends it back with CRLF. */
const tidy = (text: string): string => text.replace(/\r+\n/g, "\n").trim();

const seal = (text: string): string => digest(tidy(text)).slice(0, 12);

export function checkText(what: string, text: string, longest = LONGEST_BODY): void {
  if (text.length <= longest && !text.includes("\0")) return;
  throw refusal("bad_text", `${what} is text of up to ${longest} characters, with no NUL.`, "Shorten or mend it.");
}

export function checkWording({ title, body }: Wording): void {
  if (body !== undefined) checkText("A description", body);
  if (title === undefined) return;
  checkText("A title", title, LONGEST_TITLE);
  if (title.trim() === "" || oneLine(title.trim()) !== title.trim())
    throw refusal(
      "bad_text",
      "A title is one line that is not empty, with no control character.",
      "Put the rest in the body.",
    );
}

export const titleFrom = (text: string): string => clip(oneLine(text.trim()), LONGEST_TITLE);

/** One commit speaks for itself. Several are listed. */
export function summaryOf(commits: readonly LoggedCommit[]): string {
  const [first, second] = commits;
  if (first && !second) return clip(first.message.replace(/^.*?(\n\n|$)/s, ""), LONGEST_BODY);
  const lines = commits.map(({ subject }) => `- ${titleFrom(subject)}`);
  return [...(commits.length === LISTED_COMMITS ? [`The last ${LISTED_COMMITS} commits:\n`] : []), ...lines].join("\n");
}

export function writeDescription({ source, text }: Description, issue?: number | null): string {
  const link = issue && !new RegExp(`^closes #${issue}$`, "im").test(tidy(text)) ? `Closes #${issue}` : "";
  const body = tidy(`${printable(tidy(text))}\n\n${link}`);
  return `${body}\n\n<!-- slipway ${source} ${seal(body)} -->`.trim();
}

/** `undefined` for a description that someone else wrote or has edited. */
export function readDescription(body: string): Description | undefined {
  const [, text = "", source, sealed] = MARK.exec(tidy(body)) ?? [];
  return sealed === seal(text) ? { source: source === "given" ? "given" : "made", text: tidy(text) } : undefined;
}
