interface Stacked {
  readonly item: string;
  readonly parent: string | null;
}

/** Each workspace below its parent, with the lines that join them as its `lead`. */
export function asStacks<Row extends Stacked>(rows: readonly Row[]): (Row & { lead: string })[] {
  const drawn = new Map<string, Row & { lead: string }>();
  function draw(row: Row, lead: string, indent: string): void {
    if (drawn.has(row.item)) return;
    drawn.set(row.item, { ...row, lead });
    const children = rows.filter(({ item, parent }) => parent === row.item && !drawn.has(item));
    for (const child of children) {
      if (child === children.at(-1)) draw(child, `${indent}└─ `, `${indent}   `);
      else draw(child, `${indent}├─ `, `${indent}│  `);
    }
  }
  const items = new Set(rows.map(({ item }) => item));
  const roots = rows.filter(({ parent }) => parent === null || !items.has(parent));
  // Items that have merged each other have no root.
  for (const row of [...roots, ...rows]) draw(row, "", "");
  return [...drawn.values()];
}
