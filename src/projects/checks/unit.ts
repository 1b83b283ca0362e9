import { UNIT } from "../../checks/policy/built-in.ts";
import type { Check } from "../../checks/policy/types.ts";
import { runApart, succeeded } from "./own-command.ts";

const TEST_FILE = /((^|\/)(tests?|__tests__)\/.+|[._-](test|spec)|(^|\/)test(-[^/]+)?)\.[cm]?[jt]sx?$/i;
/** How Node's runner, Vitest and Jest say that they ran nothing, when that is no failure to them. */
const RAN_NONE = /^(#|ℹ) pass 0$|^No test(s| files) found/m;
const TAIL = 4096;

const NO_TEST = {
  kind: "rejected",
  reason: "The project has no test. Add one, such as test/app.test.ts, and have `npm test` run it.",
} as const;

export const planUnit = (paths: readonly string[]): Check => ({
  ...UNIT,
  async perform(performance) {
    if (!paths.some((path) => TEST_FILE.test(path) && !/(^|\/)node_modules\//.test(path))) return NO_TEST;
    let tail = "";
    const output = (chunk: Buffer): void => {
      tail = (tail + chunk.toString()).slice(-TAIL);
      performance.options.output(chunk);
    };
    const { result } = await runApart({ ...performance, options: { ...performance.options, output } }, UNIT, UNIT);
    return succeeded(result) && RAN_NONE.test(tail) ? NO_TEST : result;
  },
});
