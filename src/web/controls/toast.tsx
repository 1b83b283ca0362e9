// What came of a control. It is shown apart from the button, whose row may have moved or gone by then.
import { useEffect } from "preact/hooks";
import { shared } from "../live/shared.ts";
import { Prose } from "../parts/prose.tsx";

interface News {
  readonly tone: "good" | "bad";
  readonly message: string;
  readonly hint?: string;
}

/** A refusal stays until it is dismissed. */
const GOOD_NEWS_MS = 6000;

const [useNews, say] = shared<News | undefined>(undefined);

export { say };

export function Toast() {
  const news = useNews();
  useEffect(() => {
    const timer = news?.tone === "good" ? setTimeout(() => say(undefined), GOOD_NEWS_MS) : undefined;
    return () => clearTimeout(timer);
  }, [news]);
  return (
    <div class="toast" role="status" aria-label="Outcome">
      {news && (
        <div class={`notice with-action ${news.tone}`}>
          <div>
            <Prose text={news.message} />
            {news.hint && <Prose text={news.hint} />}
          </div>
          <button type="button" class="button small" onClick={() => say(undefined)}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}
