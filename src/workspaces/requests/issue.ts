import type { Issue } from "../../forges/forge.ts";
import { requireForge } from "../../forges/open.ts";
import { refusal } from "../../host/errors.ts";
import { clip, firstFree } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { withLock } from "../../store/processes/locks.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import { wordsOf } from "../names.ts";

const LONGEST_NAME = 44;

/** The number of an issue or a request, as people type it: `12`, `#12` or `!12`. */
export function forgeNumber(given: string | number): number {
  const digits = /^[#!]?0*([1-9]\d{0,8})$/.exec(String(given).trim())?.[1];
  if (digits) return Number(digits);
  const message = `"${clip(String(given), 100)}" is not the number of an issue or a request.`;
  throw refusal("bad_number", message, "Give the number alone, such as 12.");
}

/** A title is untrusted, so only its plain words reach the name. */
export function itemFor({ number, title }: Pick<Issue, "number" | "title">): string {
  const name = [`issue-${number}`, ...wordsOf(title)].join("-");
  return name.length <= LONGEST_NAME ? name : name.slice(0, name.lastIndexOf("-", LONGEST_NAME));
}

/** Calls `start` with the item for an issue. The forge is asked only while the issue has no workspace. */
export function withIssueItem<T>(
  binding: Binding,
  number: number,
  named: string | undefined,
  start: (item: string) => Promise<T>,
): Promise<T> {
  const { host, rig } = binding;
  return withLock(host, `issue-${number % 64}`, async () => {
    const known = workspacesOf(host, rig.id).find(({ issue }) => issue === number);
    if (known) return start(named ?? known.item);
    const issue = await (await requireForge(binding)).readIssue(number);
    if (issue.state === "closed") host.warn(`Issue #${number} is closed.`);
    const items = workspacesOf(host, rig.id).map(({ item }) => item);
    return start(named ?? firstFree(itemFor(issue), (choice) => items.includes(choice)));
  });
}
