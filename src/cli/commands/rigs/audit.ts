import { resolve } from "node:path";
import { EXIT } from "../../../host/errors.ts";
import { oneLine } from "../../../host/values/text.ts";
import type { Copy } from "../../../rigs/audit/audit.ts";
import type { Command } from "../../command.ts";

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

export const rigAudit: Command<{ intent?: string; city?: string }> = {
  name: "rig audit",
  summary: "Find every repository under some folders, and tell the rigs from their copies",
  description: "Changes nothing. Exits 1 if the rigs differ from the intent, and 2 on a host that is not its venue.",
  arguments: { "<folder...>": "where to search" },
  options: {
    "--intent <file>": "compare with the rigs that this file says should be here",
    "--city <dir>": "also say which repositories this Gas City has registered",
  },
  examples: ["slipway rig audit ~/code /srv", "slipway rig audit /srv --intent rigs.toml"],
  async run({ host, cwd, args, options }) {
    const { audit } = await import("../../../rigs/audit/audit.ts");
    const [intent, city] = [options.intent, options.city].map((path) => path && resolve(cwd, path));
    const folders = args.map((folder) => resolve(cwd, folder));
    const data = await audit(host, folders, { intent, city });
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
  },
};
