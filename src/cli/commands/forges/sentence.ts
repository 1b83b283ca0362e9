import type { propose } from "../../../operations/forges/offer.ts";

type Offered = Pick<Awaited<ReturnType<typeof propose>>, "outcome" | "request" | "branch" | "target">;

export function offerSentence({ outcome, request, branch, target }: Offered): string {
  const verb = { opened: "Opened", updated: "Updated", unchanged: "Nothing new for" }[outcome];
  return `${verb} the ${request.draft ? "draft " : ""}request #${request.number}, from ${branch} into ${target}.`;
}
