interface Stackable {
  readonly item: string;
  readonly parent: string | null;
}

/** Each one directly below its parent, where that is among them, with how deep it lies. The order is kept otherwise. */
export function inStacks<One extends Stackable>(all: readonly One[]): { one: One; depth: number }[] {
  const [children, placed] = [new Map<string | null, One[]>(), new Map<One, number>()];
  const items = new Set<string | null>(all.map(({ item }) => item));
  for (const one of all) children.set(one.parent, [...(children.get(one.parent) ?? []), one]);
  function place(one: One, depth: number): void {
    if (placed.has(one)) return;
    placed.set(one, depth);
    for (const child of children.get(one.item) ?? []) place(child, depth + 1);
  }
  // Two items that have merged each other are each other's parent, and so have no root.
  for (const one of [...all.filter(({ parent }) => !items.has(parent)), ...all]) place(one, 0);
  return [...placed].map(([one, depth]) => ({ one, depth }));
}
