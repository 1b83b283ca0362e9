// Text that reads the same, and on which no forge acts: in a request, or in the message of a commit.

export const WORD_JOINER = "\u2060";

/** Each matches up to the place where an invisible character stops it from acting. */
const ACTING = [
  // A mention, and a reference such as #12, !12 or GH-12.
  /@(?=[\w"])|[#!](?=\d)|\bgh-(?=\d)/gi,
  // An outside tracker's issue, after a closing keyword.
  /\b(?:clos|fix|resolv|implement)\w{0,3}:?\s+(?:issues?\s+)?[a-z]\w*-(?=\d)/gi,
  // The address of an issue or a request, which a closing keyword may name too.
  /\/(?:issues|pulls?|merge_requests|work_items)\/(?=\d)/gi,
  // A trailer.
  /^[ \t]*\w+(?:-\w+)+[ \t]*(?=:)/gm,
  // What tells CI to skip a commit.
  /\[(?=(?:skip|no)[ _-](?:ci|actions)\]|(?:ci|actions)[ _-]skip\])/gi,
];

export const disarmed = (text: string): string =>
  ACTING.reduce((result, pattern) => result.replace(pattern, `$&${WORD_JOINER}`), text);
