// Some hosts give up on a call after 60 seconds. A slower operation goes on, and the same call collects its answer.
import { MINUTE } from "../host/values/duration.ts";

const KEPT_FOR = 10 * MINUTE;

interface Job<T> {
  readonly answer: Promise<T>;
  endedAt?: number;
}

export class SlowCalls<T> {
  readonly #parked = new Map<string, Job<T>>();

  constructor(readonly patienceMs: number) {}

  /** `undefined` when the operation outlasts the patience. `start` must not reject. */
  async answer(key: string, mutates: boolean, start: () => Promise<T>): Promise<T | undefined> {
    // An answer that waited through another change may no longer be true.
    for (const [other, { endedAt }] of this.#parked)
      if (endedAt && (performance.now() - endedAt > KEPT_FOR || (mutates && !this.#parked.has(key))))
        this.#parked.delete(other);
    const job: Job<T> = this.#parked.get(key) ?? {
      answer: start().finally(() => {
        job.endedAt = performance.now();
      }),
    };
    let timer: NodeJS.Timeout | undefined;
    const patience = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), this.patienceMs);
    });
    const answer = await Promise.race([job.answer, patience]);
    clearTimeout(timer);
    if (answer === undefined) this.#parked.set(key, job);
    else this.#parked.delete(key);
    return answer;
  }
}
