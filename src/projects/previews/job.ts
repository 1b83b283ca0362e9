import type { Job } from "../../gate/job.ts";
import type { Slots } from "../../gate/queue/slots.ts";
import { explain } from "../../host/errors.ts";
import { listFolder } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import { acquireLock } from "../../store/processes/locks.ts";
import { askForChores } from "../../store/queue/messages.ts";
import { previewFolder, previewFolders, previewLock, wantedPreviews } from "./preview.ts";

/** Each build runs a workerd for its smoke test. */
const AT_ONCE = 4;

interface Work {
  readonly done: Promise<void>;
  /** Of a build. */
  readonly outdated?: AbortController;
}

/** Builds the preview of each change that waits for its landing, and deletes every other. */
export class PreviewJob implements Job {
  /** By the preview's name, so none is built and deleted at once. */
  readonly #work = new Map<string, Work>();
  /** Left to the next runner, so that this one neither spins nor stays. */
  readonly #stuck = new Set<string>();

  constructor(readonly host: Host) {}

  get isBusy(): boolean {
    return this.#work.size > 0;
  }

  isDue(): boolean {
    const { unbuilt, spent } = this.#look();
    return unbuilt.length + spent.length > 0;
  }

  tend(slots: Slots, signal: AbortSignal): void {
    const { wanted, unbuilt, spent } = this.#look();
    for (const [name, { outdated }] of this.#work) if (!wanted.includes(name)) outdated?.abort();
    for (const name of spent) this.#start(name, () => this.#delete(name));
    for (const preview of unbuilt) {
      const outdated = new AbortController();
      const build = async (): Promise<void> => {
        const { buildPreview } = await import("./build.ts");
        await buildPreview(this.host, preview, slots, AbortSignal.any([signal, outdated.signal]));
      };
      this.#start(preview.name, build, outdated);
    }
  }

  async drained(): Promise<void> {
    await Promise.all([...this.#work.values()].map(({ done }) => done));
  }

  #look() {
    const previews = wantedPreviews(this.host);
    const wanted = previews.map(({ name }) => name);
    return {
      wanted,
      unbuilt: previews.filter(({ name, build }) => !build && !this.#stuck.has(name)),
      spent: listFolder(previewFolders(this.host)).filter((name) => !wanted.includes(name) && !this.#stuck.has(name)),
    };
  }

  /** The server holds the lock until it has stopped the process. */
  async #delete(name: string): Promise<void> {
    const { host } = this;
    const lock = await acquireLock(host, previewLock(name), 0);
    if (!lock) return;
    try {
      moveToTrash(host, previewFolder(host, name));
    } finally {
      lock.release();
    }
    // They empty the trash.
    askForChores(host);
  }

  #start(name: string, task: () => Promise<void>, outdated?: AbortController): void {
    if (this.#work.has(name) || this.#work.size >= AT_ONCE) return;
    const done = task().catch((error: unknown) => {
      this.#stuck.add(name);
      this.host.warn(`The preview ${name} is left as it is: ${explain(error).message}`);
    });
    this.#work.set(name, { done: done.finally(() => this.#work.delete(name)), outdated });
  }
}
