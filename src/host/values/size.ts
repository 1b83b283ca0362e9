// Sizes as people write them, in powers of 1000.

const UNITS = ["B", "KB", "MB", "GB", "TB"];

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), UNITS.length - 1);
  return `${Number((bytes / 1000 ** power).toFixed(3))} ${UNITS[power]}`;
}

export function parseSize(value: unknown): number | undefined {
  const [, count, unit = ""] = (typeof value === "string" && /^\s*(\d+(?:\.\d+)?)\s*([kmgt]?b)\s*$/i.exec(value)) || [];
  return count === undefined ? undefined : Number(count) * 1000 ** UNITS.indexOf(unit.toUpperCase());
}
