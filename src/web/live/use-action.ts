import { useState } from "preact/hooks";
import { type ApiError, asApiError } from "./api.ts";
import { announceChange } from "./events.ts";

export interface Action {
  readonly busy: boolean;
  readonly error: ApiError | undefined;
  /** Does nothing while the last one is under way, so a double click acts once. */
  run(work: () => Promise<unknown>): Promise<void>;
  /** For when the input that was refused is edited. */
  clearError(): void;
}

export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ApiError>();
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    await work().catch((thrown) => setError(asApiError(thrown)));
    setBusy(false);
    announceChange();
  }
  return { busy, error, run, clearError: () => setError(undefined) };
}
