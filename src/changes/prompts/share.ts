/** Writes a section in at most so many bytes. */
export interface Elastic {
  readonly write: (bytes: number) => string;
  /** Its claim on the room, against the others'. The default is 1. */
  readonly weight?: number;
}

/** Short parts stay whole, and the long ones share what is left by weight. */
export function share(elastics: readonly Elastic[], bytes: number): string {
  const parts = elastics.map(({ write, weight = 1 }) => ({ write, weight, text: write(bytes) }));
  const need = ({ text, weight }: (typeof parts)[number]): number => Buffer.byteLength(text) / weight;
  let [left, weights] = [bytes, parts.reduce((sum, { weight }) => sum + weight, 0)];
  for (const part of parts.toSorted((a, b) => need(a) - need(b))) {
    const room = Math.floor((left * part.weight) / weights);
    if (Buffer.byteLength(part.text) > room) part.text = part.write(room);
    left -= Buffer.byteLength(part.text);
    weights -= part.weight;
  }
  return parts.map(({ text }) => text).join("");
}
