import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { shared } from "../live/shared.ts";
import { Badge } from "./badge.tsx";

interface Props {
  readonly title: string;
  readonly state?: string;
  /** The state then leads the tab's title. */
  readonly isUrgent?: boolean;
  readonly about?: ComponentChildren;
  /** The page's actions. */
  readonly children?: ComponentChildren;
}

/** How many changes wait for a person, in all rigs. Every tab's title has it. */
const [useReviewCount, setReviewCount] = shared(0);

export { setReviewCount };

export function Heading({ title, state, isUrgent, about, children }: Props) {
  const reviews = useReviewCount();
  const lead = `${reviews > 0 ? `(${reviews}) ` : ""}${isUrgent ? `${state}: ` : ""}`;
  useEffect(() => {
    document.title = `${lead}${title} · Slipway`;
  }, [lead, title]);
  return (
    <header class="heading">
      <div>
        <div class="row">
          <h1>{title}</h1>
          <span role="status">{state && <Badge state={state} />}</span>
        </div>
        <div class="quiet">{about}</div>
      </div>
      {children && <div class="row">{children}</div>}
    </header>
  );
}
