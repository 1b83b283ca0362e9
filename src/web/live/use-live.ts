import { useEffect, useState } from "preact/hooks";
import type { ServerEvent } from "../../http/shapes.ts";
import { type ApiError, asApiError } from "./api.ts";
import { onChange } from "./events.ts";

export interface Live<Data> {
  readonly data?: Data;
  readonly error?: ApiError;
}

interface Options {
  readonly everyMs?: number;
  /** When it changes, the new arguments are read. What was read before stays until then. */
  readonly subject?: string;
}

const LONGEST_REST_MS = 1000;

/**
 * Reads now, and after each event that concerns it. One read at a time, so answers keep their order and a burst of
 * events costs one more. The first render's arguments are kept: give the component a `key` to read something else.
 */
export function useLive<Data>(
  read: () => Promise<Data>,
  concerns: (event: ServerEvent) => boolean,
  { everyMs, subject }: Options = {},
): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({});
  useEffect(() => {
    let [reading, stale, wanted] = [false, false, true];
    async function refresh(): Promise<void> {
      stale = true;
      if (reading) return;
      reading = true;
      while (stale && wanted) {
        stale = false;
        const began = performance.now();
        try {
          const data = await read();
          if (wanted) setLive({ data });
        } catch (thrown) {
          const error = asApiError(thrown);
          if (wanted) setLive((last) => (error.code === "unreachable" ? { ...last, error } : { error }));
        }
        // A busy rig makes events without end, and the server has other work.
        const restMs = Math.min(performance.now() - began, LONGEST_REST_MS);
        if (stale) await new Promise((resolve) => setTimeout(resolve, restMs));
      }
      reading = false;
    }
    void refresh();
    const timer = everyMs && setInterval(() => document.hidden || refresh(), everyMs);
    const stopListening = onChange((event) => {
      if (event.type === "ready" || concerns(event)) void refresh();
    });
    return () => {
      wanted = false;
      clearInterval(timer);
      stopListening();
    };
  }, [subject]);
  return live;
}
