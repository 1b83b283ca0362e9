import type { ComponentChildren } from "preact";
import { useUnfolded } from "../visits.ts";

interface Props<Item> {
  /** Tells it from the page's other lists. */
  readonly name: string;
  readonly items: readonly Item[];
  readonly few: number;
  /** Where to see them all, when `items` may be only the first of them. */
  readonly all?: { readonly count: number; readonly href: string };
  readonly children: (shown: readonly Item[]) => ComponentChildren;
}

/** The first few of a list, and a way to the rest. */
export function Few<Item>({ name, items, few, all, children }: Props<Item>) {
  const [isUnfolded, toggle] = useUnfolded(name);
  return (
    <>
      {children(isUnfolded ? items : items.slice(0, few))}
      {items.length > few && (
        <div class="row foot">
          <button type="button" class="button small" aria-expanded={isUnfolded} onClick={toggle}>
            {isUnfolded ? "Show fewer" : `Show ${items.length - few} more`}
          </button>
          {all && all.count > items.length && <a href={all.href}>Search all {all.count.toLocaleString("en")}</a>}
        </div>
      )}
    </>
  );
}
