// For the terminal and the dashboard alike, so it imports nothing.
interface Shown<Task> {
  readonly awaiting: string | null;
  readonly revision: number;
  readonly feedback: readonly { readonly revision: number; readonly task: string | null }[];
  readonly tasks: readonly Task[];
}

/** The task of the feedback that led to this stop, if it has failed. */
export function failedFeedback<Task extends { key: string; state: string }>(change: Shown<Task>): Task | undefined {
  const round = change.feedback.at(-1);
  if (!change.awaiting || round?.revision !== change.revision - 1) return undefined;
  return change.tasks.find(({ key, state }) => key === round.task && state === "failed");
}
