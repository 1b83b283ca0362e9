import { warm as warmUp } from "../../gate/warming/request.ts";
import type { Context, Watch } from "../context.ts";

/** Progress names the step that is running, if any is. */
export const warm = async (context: Context, _: object, { onProgress, signal }: Watch<{ step: string | null }> = {}) =>
  warmUp(await context.bind(), (step) => {
    signal?.throwIfAborted();
    onProgress?.({ step });
  });
