import { tellingLines } from "../checks/output/telling-lines.ts";
import { SUMMARY_BYTES } from "../checks/trial-types.ts";
import { SlipwayError } from "../host/errors.ts";
import type { Watch } from "../operations/context.ts";

const KEPT_CHARACTERS = 100_000;

/** An agent has no terminal to read the toolchain step's output on, so a failed set-up carries the telling part. */
export async function withSetupOutput<Data>(run: (watch: Watch<{ output?: string }>) => Promise<Data>): Promise<Data> {
  let printed = "";
  const onProgress = ({ output = "" }): void => {
    printed = (printed + output).slice(-KEPT_CHARACTERS);
  };
  try {
    return await run({ onProgress });
  } catch (error) {
    const lines = tellingLines(printed, SUMMARY_BYTES);
    if (!lines || !(error instanceof SlipwayError)) throw error;
    throw new SlipwayError(error.exit, error.code, `${error.message}\nThe step printed:\n${lines}`, error.hint);
  }
}
