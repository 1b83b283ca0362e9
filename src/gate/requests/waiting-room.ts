import { type Site, siteOf } from "../../forges/site.ts";
import { explain } from "../../host/errors.ts";
import { SECOND } from "../../host/values/duration.ts";
import type { Binding } from "../../rigs/binding.ts";
import { type Submission, submissionById } from "../../store/queue/submissions.ts";
import { confirmRequest } from "./standing.ts";

interface Seat {
  /** Set between two questions to the forge. */
  timer?: NodeJS.Timeout;
  readonly nudges: number;
}

/** Keeps a queue's submissions that wait for the forge out of its line, and asks the forge about them meanwhile. */
export class WaitingRoom {
  #binding: Binding | undefined;
  #site: Site | undefined;
  readonly #seats = new Map<number, Seat>();
  /** One that has waited joins behind the newest submission of that time, so it cancels nobody's run. */
  readonly #places = new Map<number, number>();
  #isClosed = false;

  constructor(readonly wake: () => void) {}

  /** Whether the forge's merge call lands them, which takes one request at a time. */
  get isOneByOne(): boolean {
    return this.#site?.landing === "merge";
  }

  async attach(binding: Binding): Promise<void> {
    this.#site = await siteOf(binding);
    this.#binding = binding;
  }

  /** Those of a queue's open submissions that are in the line, in order. */
  admit(open: readonly Submission[]): Submission[] {
    const last = open.at(-1)?.id ?? 0;
    for (const submission of open.filter(({ awaiting }) => awaiting !== null)) {
      this.#places.set(submission.id, last + 0.5);
      const seat = this.#seats.get(submission.id);
      if (!seat || (seat.timer && seat.nudges !== submission.nudges)) void this.#ask(submission);
    }
    const placeOf = ({ id }: Submission): number => this.#places.get(id) ?? id;
    return open.filter(({ awaiting }) => awaiting === null).sort((a, b) => placeOf(a) - placeOf(b));
  }

  async #ask(submission: Submission): Promise<void> {
    const { id, nudges } = submission;
    const binding = this.#binding as Binding;
    const seat: Seat = { nudges };
    clearTimeout(this.#seats.get(id)?.timer);
    this.#seats.set(id, seat);
    const isSettled = await confirmRequest(binding, submission)
      .then((mayLand) => mayLand || submissionById(binding.host, id)?.endedAt !== null)
      .catch((error: unknown) => binding.host.warn(explain(error).message));
    if (this.#isClosed) return;
    const leave = (): void => {
      this.#seats.delete(id);
      this.wake();
    };
    if (isSettled) leave();
    else seat.timer = setTimeout(leave, this.#site?.pollMs ?? 15 * SECOND);
  }

  close(): void {
    this.#isClosed = true;
    for (const { timer } of this.#seats.values()) clearTimeout(timer);
  }
}
