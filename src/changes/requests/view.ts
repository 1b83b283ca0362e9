// For the terminal and the dashboard alike, so it imports nothing.
interface Shown {
  readonly state: string;
  readonly request: object | null;
  readonly submission: object | null;
}

/** Someone merged its request past the gate, so it has no generation. */
export const wasMergedOnForge = ({ state, request, submission }: Shown): boolean =>
  state === "landed" && request !== null && submission === null;
