// Apart from the card, so that `status` does not load the code that waits for a verdict.
import type { SubmissionView } from "../../../gate/submissions/view.ts";
import type { Style } from "../../terminal.ts";

export const STYLE_OF: Readonly<Record<SubmissionView["state"], Style>> = {
  queued: "dim",
  testing: "cyan",
  held: "yellow",
  landed: "green",
  passed: "green",
  failed: "red",
  conflict: "red",
  withdrawn: "dim",
  error: "yellow",
};
