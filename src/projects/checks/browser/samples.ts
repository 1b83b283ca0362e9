// What to type into a field.
import { DAY } from "../../../host/values/duration.ts";
import { patternSample } from "./pattern-sample.ts";

/** An attribute that the field lacks is empty. */
export interface Field {
  readonly type: string;
  readonly name: string;
  /** Its name, id, label and the like. */
  readonly hints: string;
  readonly value: string;
  readonly placeholder: string;
  readonly pattern: string;
  readonly min: string;
  readonly max: string;
  readonly step: string;
  readonly minLength: number;
  readonly maxLength: number | undefined;
  readonly accept: string;
  readonly options: readonly string[];
}

const EMAIL = "sample@example.com";
const ADDRESS = "https://example.com/sample";
const PHONE = "2025550123";
const PASSWORD = "Sample-pass-123!";
const LONGEST = 10_000;

const BY_TYPE: Record<string, string[]> = {
  email: [EMAIL, "a@b.co"],
  url: [ADDRESS],
  tel: [PHONE],
  password: [PASSWORD],
  color: ["#336699"],
};

const BY_HINT: [RegExp, string][] = [
  [/\be ?mail\b/, EMAIL],
  [/\b(url|website|link|homepage)\b/, ADDRESS],
  [/\b(phone|tel|telephone|mobile)\b/, PHONE],
  [/\bpassword\b/, PASSWORD],
  [/\b(zip|postal|postcode)\b/, "12345"],
  [/\byear\b/, "2020"],
  [/\bage\b/, "30"],
  [/\b(amount|price|cost|quantity|qty|count|number|numeric|decimal|rating|score)\b/, "2"],
  [/\b(user ?name|slug|handle|code|tags?)\b/, "sample"],
];

const wordsOf = (hints: string): string =>
  hints
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]/g, " ")
    .toLowerCase();

/** Bookings want a day to come, and an end after the start. */
function daysAhead(words: string): number {
  if (/\b(birth|dob|born)/.test(words)) return -30 * 365;
  return /\b(end|until|to|return|check ?out)\b/.test(words) ? 8 : 7;
}

function numbers({ min, max, step }: Field, hinted: string[]): string[] {
  const size = Number(step) || 1;
  const above = min ? [String(Number(min) + size)] : [];
  const below = max ? [String(Math.floor(Number(max) / size) * size)] : [];
  return [...hinted, "2", ...above, min, String(size), ...below, max];
}

/** An address grows at its front, where it stays an address. */
function fitLength(text: string, { minLength, maxLength }: Field): string {
  const least = Math.min(minLength, LONGEST);
  return (text.includes("@") ? text.padStart(least, "a") : text.padEnd(least, "a")).slice(0, maxLength);
}

/** Values for a field, the likeliest first. The caller takes the first that the browser finds valid. */
export function samplesFor(field: Field, now: number): string[] {
  const words = wordsOf(field.hints);
  const day = new Date(now + daysAhead(words) * DAY).toISOString().slice(0, 10);
  const time = daysAhead(words) === 8 ? "13:00" : "12:00";
  const moments: Record<string, string> = {
    date: day,
    time,
    "datetime-local": `${day}T${time}`,
    month: day.slice(0, 7),
    week: `${day.slice(0, 4)}-W26`,
  };
  const hinted = BY_HINT.filter(([hint]) => hint.test(words)).map(([, sample]) => sample);
  const moment = moments[field.type];
  const given = (samples: string[]): string[] => [field.value, ...samples].filter((sample) => sample !== "");
  if (moment) return given([moment, field.min, field.max]);
  if (field.type === "number" || field.type === "range") return given(numbers(field, hinted));
  const texts = [
    ...(BY_TYPE[field.type] ?? []),
    ...(field.type === "textarea" ? [] : hinted),
    ...(/\b(date|dob|birthday)\b/.test(words) ? [day] : []),
    "Sample text",
    field.placeholder.replace(/^e\.g\.,? */i, ""),
    ...[3, 1, field.minLength].map((wanted) => patternSample(field.pattern, wanted)),
    ...["sample", "Sample123", PASSWORD],
  ];
  return given(texts.filter((text) => text !== "").map((text) => fitLength(text, field)));
}

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

export function sampleFile({ accept }: Field): { name: string; mimeType: string; buffer: Buffer } {
  if (/image|png/i.test(accept))
    return { name: "sample.png", mimeType: "image/png", buffer: Buffer.from(PIXEL, "base64") };
  if (/json/i.test(accept)) return { name: "sample.json", mimeType: "application/json", buffer: Buffer.from("{}") };
  const name = `sample${/\.\w+/.exec(accept)?.[0] ?? ".txt"}`;
  return { name, mimeType: "text/plain", buffer: Buffer.from("Sample text\n") };
}
