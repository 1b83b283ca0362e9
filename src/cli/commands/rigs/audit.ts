import { EXIT } from "../../../host/errors.ts";
import { oneLine } from "../../../host/values/text.ts";
import { auditRigs } from "../../../operations/rigs/audit.ts";
import type { Run } from "../../command.ts";

type Copy = Awaited<ReturnType<typeof auditRigs>>["copies"][number];

const block = (fields: Record<string, string | boolean | null | undefined>): string =>
  Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${oneLine(String(value ?? ""))}`)
    .join("\n");

const describe = (copy: Copy): string =>
  block({
    RIG: copy.rig,
    PATH: copy.path,
    REMOTE: copy.remote,
    HEAD: copy.head,
    DIRTY: copy.dirty,
    CONTENT_IDENTITY: copy.contentIdentity,
    REGISTERED: copy.registered,
    REGISTERED_BY_GC: copy.registeredByGc,
    SOURCE_INTENT_MATCH: copy.sourceIntentMatch,
    CONSUMERS: copy.consumers.join(", "),
    CLASS: copy.class,
    REASON: copy.reason,
  });

export const run: Run<{ intent?: string; city?: string }> = async (cli) => {
  const data = await auditRigs(cli, { ...cli.options, folders: cli.args });
  if (!data.established) {
    const text = oneLine(`NOT_ESTABLISHED: this host is ${data.host}, and the intent's venue is ${data.venue}.`);
    return { data, text, hint: "An audit here proves nothing. Run it on the venue.", exit: EXIT.refused };
  }
  const problems = data.problems.map(({ rig, code, message, repair }) =>
    block({ PROBLEM: `${code}: ${rig}: ${message}`, REPAIR: repair }),
  );
  return {
    data,
    text: [...data.copies.map(describe), ...problems].join("\n\n"),
    hint: data.copies.length === 0 ? "No repository was found there." : undefined,
    exit: problems.length > 0 ? EXIT.no : EXIT.done,
  };
};
