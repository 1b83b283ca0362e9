import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { plainLog } from "../format.ts";
import { useLog } from "../live/use-log.ts";
import { Panel } from "./panel.tsx";
import { Prose } from "./prose.tsx";

interface Props {
  readonly title: string;
  readonly path: string;
  /** What to say when its start was dropped. */
  readonly whenCut: string;
  /** Nothing is running that could print. */
  readonly isIdle?: boolean;
}

/** Follows the end of the output, until the reader scrolls away from it. */
export function Output({ title, path, whenCut, isIdle }: Props) {
  const { text, cut, done } = useLog(path);
  const shown = useMemo(() => plainLog(text), [text]);
  const view = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) view.current?.scrollTo(0, view.current.scrollHeight);
  }, [text]);
  function scrolled({ currentTarget: box }: { currentTarget: HTMLElement }): void {
    following.current = box.scrollHeight - box.scrollTop - box.clientHeight < 24;
  }
  return (
    <Panel title={title} aside={cut ? <Prose text={whenCut} /> : !done && !isIdle && "Following"}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must reach a box that scrolls */}
      <pre class="log" ref={view} role="log" aria-live="off" aria-label="Output" tabIndex={0} onScroll={scrolled}>
        {shown ||
          (done ? "No output." : isIdle ? "No output, since no check is running for it." : "Waiting for output…")}
      </pre>
    </Panel>
  );
}
