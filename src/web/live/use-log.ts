import { useEffect, useState } from "preact/hooks";
import type { LogPart, TaskOutput } from "../../http/shapes.ts";
import { request } from "./api.ts";

const POLL_MS = 600;
const MOST_CHARACTERS = 400_000;
/** Less than the server's largest part, so that one answer reaches the end. */
const TAIL_BYTES = 250_000;

export interface Log {
  readonly text: string;
  /** Whether its start was dropped, to keep the page quick. */
  readonly cut: boolean;
  readonly done: boolean;
}

const EMPTY: Log = { text: "", cut: false, done: false };

/** As it was printed, since a colour code can straddle two parts. */
const readPart = async (path: string, signal: AbortSignal): Promise<TaskOutput & Partial<LogPart>> =>
  (await (await request(path, { signal })).json()).data;

async function follow(path: string, signal: AbortSignal, show: (log: Log) => void): Promise<void> {
  let [log, offset] = [EMPTY, 0];
  let trialId: LogPart["trialId"] | undefined;
  while (!signal.aborted && !log.done) {
    // The shell tells of an outage. This only has to outlast it.
    const part = await readPart(`${path}?offset=${offset}&tail=${TAIL_BYTES}`, signal).catch(() => undefined);
    if (part && offset > 0 && (part.trialId !== trialId || part.offset < offset)) [log, offset] = [EMPTY, 0];
    else if (part) {
      const hasSkipped = part.offset > offset;
      const text = hasSkipped ? part.text : log.text + part.text;
      const cut = log.cut || hasSkipped || text.length > MOST_CHARACTERS;
      log = { text: text.slice(-MOST_CHARACTERS), cut, done: part.done };
      [trialId, offset] = [part.trialId, part.nextOffset];
      show(log);
    }
    if (!part?.text) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

export function useLog(path: string): Log {
  const [log, setLog] = useState(EMPTY);
  useEffect(() => {
    const following = new AbortController();
    void follow(path, following.signal, setLog);
    return () => following.abort();
  }, [path]);
  return log;
}
