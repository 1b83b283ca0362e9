// Each entry of the tab's history remembers where its reader was. The browser cannot, since a page's data comes later.
import { useState } from "preact/hooks";

export interface Visit {
  readonly id: string;
  top: number;
  /** The link by which the reader left. */
  href?: string | null;
  /** What was unfolded, since the page must be as tall as it was. */
  readonly unfolded: Set<string>;
}

const GIVE_UP_MS = 10_000;
const READER_MOVES = ["wheel", "touchstart", "pointerdown", "keydown"];

const visits = new Map<string, Visit>();
let current: Visit | undefined;
history.scrollRestoration = "manual";

/** The visit that the tab is at now. Call it before the page changes. */
export function arrive(): Visit {
  if (!history.state?.visit) history.replaceState({ visit: crypto.getRandomValues(new Uint32Array(2)).join() }, "");
  const id: string = history.state.visit;
  if (current && current.id !== id)
    Object.assign(current, { top: scrollY, href: document.activeElement?.closest("main a")?.getAttribute("href") });
  current = visits.get(id) ?? { id, top: 0, unfolded: new Set() };
  visits.set(id, current);
  return current;
}

/** Goes to the visit's place as soon as the page has it, unless the reader moves first. Returns how to give up. */
export function returnTo({ top, href }: Visit, main: HTMLElement): () => void {
  const over = new AbortController();
  const { signal } = over;
  setTimeout(() => over.abort(), GIVE_UP_MS);
  function attempt(): void {
    const links = [...main.querySelectorAll("a")].filter((link) => link.getAttribute("href") === href);
    scrollTo(0, top);
    const inView = links.find((link) => link.getBoundingClientRect().top >= 0);
    if (Math.abs(scrollY - top) > 1 || (href && !inView)) return;
    inView?.focus({ preventScroll: true });
    over.abort();
  }
  const growth = new MutationObserver(attempt);
  growth.observe(main, { childList: true, subtree: true });
  signal.addEventListener("abort", () => growth.disconnect());
  for (const name of READER_MOVES) addEventListener(name, () => over.abort(), { signal, passive: true });
  main.focus({ preventScroll: true });
  attempt();
  return () => over.abort();
}

export function useUnfolded(name: string): [isUnfolded: boolean, toggle: () => void] {
  const [, render] = useState({});
  const { unfolded } = current ?? arrive();
  function toggle(): void {
    if (!unfolded.delete(name)) unfolded.add(name);
    render({});
  }
  return [unfolded.has(name), toggle];
}
