import type { Forge } from "../../forges/forge.ts";
import { siteOf } from "../../forges/site.ts";
import type { Binding } from "../../rigs/binding.ts";
import { hasNewerVerdict, type Report } from "../../store/queue/reports.ts";
import { maskOf } from "./mask.ts";
import { cardOf, landedNote, MARKER } from "./wording.ts";

/** A request is told why the gate withdrew it, unless it was merged meanwhile, or `watch` says so with the label. */
function hasCard(report: Report): boolean {
  if (report.state !== "withdrawn") return report.endedAt !== null;
  const code = report.failure?.code ?? "";
  return report.label === null && code.startsWith("request_") && code !== "request_merged";
}

/** The comment is looked up each time, so a crash after writing it cannot lead to a second one. */
export async function postCard(binding: Binding, forge: Forge, report: Report): Promise<void> {
  if (!hasCard(report) || hasNewerVerdict(binding.host, report)) return;
  const thread = { kind: "request", number: report.request } as const;
  const marked = (await forge.listComments(thread)).filter(({ body }) => body.startsWith(MARKER));
  const account = marked.length > 0 ? await forge.account() : undefined;
  const own = marked.find(({ author }) => author === account);
  const body = cardOf(report, maskOf(binding), (await siteOf(binding))?.label !== undefined);
  if (own && own.body !== body) await forge.editComment(thread, own.id, body);
  if (!own && (report.state !== "landed" || report.failure)) await forge.addComment(thread, body);
}

/** For a request that does not read as merged. Its card may say so already. */
export async function sayWhereItLanded(forge: Forge, report: Report, isWhole: boolean): Promise<void> {
  const thread = { kind: "request", number: report.request } as const;
  const [account, comments] = await Promise.all([forge.account(), forge.listComments(thread)]);
  if (comments.some(({ author, body }) => author === account && body.includes(`as ${report.commit}`))) return;
  await forge.addComment(thread, landedNote(report, isWhole));
}
