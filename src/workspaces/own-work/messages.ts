import type { LoggedCommit } from "../../git/history/log.ts";
import type { Person } from "../../git/objects/commits.ts";
import { clip, oneLine, printable } from "../../host/values/text.ts";

const LISTED_COMMITS = 50;
const SUBJECT_BYTES = 500;

export interface Message {
  readonly text: string;
  /** One line each. */
  readonly trailers: readonly string[];
  readonly author?: Person;
}

/** Git reads only the last paragraph as trailers, so all of them go there. */
export const messageText = ({ text, trailers }: Message): string => `${text}\n\n${trailers.join("\n")}`.trim();

/** A commit's message, with its trailers apart. */
export function messageOf({ message, trailers, author }: LoggedCommit): Message {
  const tidy = (text: string): string => printable(text.replaceAll("\r\n", "\n")).trim();
  const [whole, block] = [tidy(message), tidy(trailers)];
  const cut = block ? whole.lastIndexOf(block) : -1;
  const lines = cut > 0 ? block.replace(/\n[ \t]+/g, " ").split("\n") : [];
  const isTrailer = (line: string): boolean => /^[\w-]+[ \t]*:/.test(line);
  const rest = [...lines.filter((line) => !isTrailer(line)), whole.slice(cut + block.length)].join("\n");
  return {
    text: cut > 0 ? `${whole.slice(0, cut).trim()}\n\n${rest.trim()}`.trim() : whole,
    trailers: lines.filter(isTrailer),
    author: author.name ? author : undefined,
  };
}

/** One commit keeps its message. Several are listed under `title`, with all their trailers, and each author is credited. */
export function squashedMessage(commits: readonly LoggedCommit[], title: string): Message {
  const messages = commits.map(messageOf);
  const [first] = messages;
  if (first?.text && messages.length === 1) return first;
  const subjects = commits.slice(-LISTED_COMMITS).map(({ subject }) => `* ${clip(oneLine(subject), SUBJECT_BYTES)}`);
  const others = commits.map(({ author }) => author).filter(({ email }) => email !== commits[0]?.author.email);
  const trailers = [
    ...messages.flatMap((message) => message.trailers),
    ...others.map(({ name, email }) => oneLine(`Co-authored-by: ${name} <${email}>`)),
  ];
  return {
    text: `${title}\n\n${subjects.join("\n")}`.trim(),
    trailers: [...new Map(trailers.map((line) => [line.toLowerCase(), line])).values()],
    author: first?.author,
  };
}
