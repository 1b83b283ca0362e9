// The `env` of a step or a service. Only the shell inside sets these, so no program of the host's ever has them.
import * as z from "zod/mini";
import { clip, oneLine } from "../../host/values/text.ts";

const MOST = 100;
const IN_RUN = "To give it to your command alone, set it in `run`";

const REFUSED: readonly (readonly [RegExp, string])[] = [
  [/^(?![A-Za-z_]\w*$)/, "is no variable's name. Use letters, digits and _, and no digit first"],
  [/^PATH$/, 'Slipway sets. To add a folder, begin `run` with export PATH="$PWD/bin:$PATH";'],
  [/^(HOME|TMPDIR)$/, `Slipway sets to a private folder. ${IN_RUN}`],
  [/^SLIPWAY_/, "is reserved for Slipway. Choose another name"],
  [/^(IFS|OPTIND|E?UID|PPID|SHELLOPTS|BASHOPTS|BASH_ENV)$/, `steers the shell itself. ${IN_RUN}`],
  [/^(LD_|DYLD_|GCONV_PATH$|GLIBC_TUNABLES$)/, `changes how programs are loaded. ${IN_RUN}`],
  [/^(CONTAINERS_|CONTAINER_HOST$|DOCKER_(HOST|CONFIG|CONTEXT)$)/, `steers a container engine. ${IN_RUN}`],
];

const allowedNames = z.superRefine<Record<string, string>>((variables, context) => {
  const names = Object.keys(variables);
  if (names.length > MOST) context.addIssue(`may have at most ${MOST} variables`);
  for (const name of names) {
    const why = REFUSED.find(([pattern]) => pattern.test(name))?.[1];
    if (why) context.addIssue(`has "${clip(oneLine(name), 80)}", which ${why}`);
  }
});

const value = z.string().check(z.refine((text) => !text.includes("\0"), "may not hold a null character"));

/** In the order of the names, and absent when empty, so that neither changes a verdict's key. */
export const env = z.optional(
  z.pipe(
    z.record(z.string(), value, 'must be a table, such as { TZ = "UTC" }').check(allowedNames),
    z.transform((variables) => {
      const entries = Object.entries(variables).sort(([a], [b]) => (a < b ? -1 : 1));
      return entries.length > 0 ? Object.fromEntries(entries) : undefined;
    }),
  ),
);
