// One watcher of the store for all clients. It runs only while there is one, and starts no process.
import type { Writable } from "node:stream";
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { SECOND } from "../host/values/duration.ts";
import { revision } from "../store/database/revision.ts";
import { changeVersions, projectVersions, rigVersions } from "../store/database/versions.ts";
import { runnerRecord } from "../store/processes/runner.ts";
import { lastStateChange, stateChangesBetween } from "../store/queue/state-changes.ts";
import type { ServerEvent } from "./shapes.ts";

const LOOK_MS = SECOND / 5;
const HEARTBEAT_MS = 10 * SECOND;
/** A client that is this far behind is dropped. It reads everything anew when it comes back. */
const MAX_UNSENT = 256 * 1024;

const frame = (event: ServerEvent): string => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

/** The version of all that an event can name, by that event's frame. */
function readVersions(host: Host): Map<string, string> {
  return new Map([
    ...rigVersions(host).map(({ name, version }) => [frame({ type: "rig", rig: name }), version] as const),
    ...projectVersions(host).map(
      ({ version, ...project }) => [frame({ type: "project", ...project }), version] as const,
    ),
    ...changeVersions(host).map(({ version, ...change }) => [frame({ type: "change", ...change }), version] as const),
    [frame({ type: "runner" }), String(runnerRecord(host).pid)],
  ]);
}

export class Events {
  readonly #clients = new Set<Writable>();
  #timers: NodeJS.Timeout[] = [];
  #revision = "";
  #versions = new Map<string, string>();
  #lastStateChange = 0;

  constructor(readonly host: Host) {}

  add(client: Writable): void {
    if (client.destroyed) return;
    if (this.#clients.size === 0) {
      this.#look();
      this.#timers = [
        setInterval(() => this.#look(), LOOK_MS),
        setInterval(() => this.#send(": heartbeat\n\n"), HEARTBEAT_MS),
      ];
    }
    this.#clients.add(client);
    client.once("close", () => {
      this.#clients.delete(client);
      if (this.#clients.size === 0) this.#timers.forEach(clearInterval);
    });
    client.write(frame({ type: "ready" }));
  }

  tell(event: ServerEvent): void {
    this.#send(frame(event));
  }

  #send(text: string): void {
    for (const client of this.#clients) {
      if (client.writableLength > MAX_UNSENT) client.destroy();
      else client.write(text);
    }
  }

  /** From a record, since a submission may pass through several states between two looks. */
  #newStates(): string[] {
    const after = this.#lastStateChange;
    this.#lastStateChange = lastStateChange(this.host);
    const changes = this.#clients.size > 0 ? stateChangesBetween(this.host, after, this.#lastStateChange) : [];
    return changes.map((change) => frame({ type: "submission", ...change }));
  }

  #look(): void {
    try {
      const version = revision(this.host);
      if (version === this.#revision) return;
      const [before, now] = [this.#versions, readVersions(this.host)];
      [this.#revision, this.#versions] = [version, now];
      const changed = [...new Set([...before.keys(), ...now.keys()])].filter((key) => before.get(key) !== now.get(key));
      const frames = [...this.#newStates(), ...changed];
      if (frames.length > 0) this.#send(frames.join(""));
    } catch (error) {
      this.host.warn(`Events cannot be read: ${explain(error).message}`);
      for (const client of this.#clients) client.destroy();
    }
  }
}
