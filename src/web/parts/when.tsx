import { ago, dated } from "../format.ts";
import { useNow } from "../live/use-now.ts";

const DAY_MS = 24 * 60 * 60_000;

export function When({ at }: { at: string | number }) {
  const [date, now] = [new Date(at), useNow(30_000)];
  return (
    <time class="quiet" dateTime={date.toISOString()} title={date.toLocaleString()}>
      {now - date.getTime() < DAY_MS ? ago(now - date.getTime()) : dated(date, new Date(now))}
    </time>
  );
}
