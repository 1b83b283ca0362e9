// Merges three versions of a JSON object by key. The result is made of the sides' own text, so their layout stays.
import { type Node, parseTree } from "jsonc-parser/lib/esm/main.js";
import { logIgnored } from "../../host/debug.ts";

const DEEPEST = 100;

interface Value {
  readonly text: string;
  /** The same for two values that differ only in white space. The order of keys counts, as it does in `exports`. */
  readonly meaning: string;
  readonly table?: Table;
}

interface Table {
  readonly members: ReadonlyMap<string, Member>;
  /** The white space inside the braces. */
  readonly open: string;
  readonly close: string;
}

interface Member {
  /** From the value before it, with the comma. The first has none. */
  readonly separator: string | undefined;
  /** From the key up to the value. */
  readonly label: string;
  readonly value: Value;
}

const endOf = ({ offset, length }: Node): number => offset + length;

function readValue(source: string, node: Node, depth: number): Value {
  if (depth > DEEPEST) throw new Error("It is nested too deeply.");
  const [text, children] = [source.slice(node.offset, endOf(node)), node.children ?? []];
  if (node.type === "array")
    return { text, meaning: `[${children.map((child) => readValue(source, child, depth + 1).meaning)}]` };
  if (node.type !== "object") return { text, meaning: node.type === "string" ? JSON.stringify(node.value) : text };
  const members = new Map<string, Member>();
  for (const [index, property] of children.entries()) {
    const [[key, value], previous] = [property.children as [Node, Node], children[index - 1]];
    const member = {
      separator: previous && source.slice(endOf(previous), property.offset),
      label: source.slice(property.offset, value.offset),
      value: readValue(source, value, depth + 1),
    };
    // The key "//" is a comment by custom, and may repeat.
    const name = key.value === "//" ? `${key.value}\0${member.value.meaning}` : key.value;
    if (members.has(name)) throw new Error(`It has the key ${name} twice.`);
    members.set(name, member);
  }
  const [open = "", close = ""] = [/^\{(\s*)/.exec(text)?.[1], text.slice(text.slice(0, -1).trimEnd().length, -1)];
  const meaning = `{${[...members].map(([key, { value }]) => `${JSON.stringify(key)}:${value.meaning}`)}}`;
  return { text, meaning, table: { members, open, close } };
}

/** `undefined` unless it is one object of strict JSON with no key twice. */
function readObject(source: string): Value | undefined {
  try {
    // This also drops a byte-order mark.
    const body = source.trim();
    JSON.parse(body);
    const value = readValue(body, parseTree(body) as Node, 0);
    return value.table && value;
  } catch (error) {
    logIgnored("a file cannot be merged by key", error);
    return undefined;
  }
}

export const isSoundObject = (source: string): boolean => readObject(source) !== undefined;

/** As npm sorts, and as Yarn and pnpm do. */
const ORDERS = [(a: string, b: string) => a.localeCompare(b, "en"), (a: string, b: string) => (a < b ? -1 : 1)];

/** Every key of either side. `undefined` when each has put the old keys in an order of its own. */
function keysInOrder(name: string, base: string[], ours: string[], theirs: string[]): string[] | undefined {
  const sets = [base, ours, theirs].map((keys) => new Set(keys));
  const [was, our, their] = [base, ours, theirs].map((keys) =>
    JSON.stringify(keys.filter((key) => sets.every((set) => set.has(key)))),
  );
  if (our !== was && their !== was && our !== their) return undefined;
  const [first, second] = our === was && their !== was ? [theirs, ours] : [ours, theirs];
  const sorted = /dependencies$/i.test(name) ? [[first, second], [first]] : [[first, second]];
  for (const lists of sorted) {
    const order = ORDERS.find((by) => lists.every((keys) => keys.toSorted(by).every((key, at) => key === keys[at])));
    if (order) return [...new Set([...first, ...second])].sort(order);
  }
  // A new key goes before the one that follows it on its side, so that a "default" stays last.
  const newBefore = new Map(first.map((key): [string, string[]] => [key, []]));
  const waiting: string[] = [];
  for (const key of second) {
    if (newBefore.has(key)) newBefore.set(key, waiting.splice(0));
    else waiting.push(key);
  }
  return [...[...newBefore].flatMap(([key, added]) => [...added, key]), ...waiting];
}

function writeTable(members: readonly Member[], sides: readonly Table[]): string {
  const model = sides.find((side) => side.members.size > 0);
  if (!model || members.length === 0) return "{}";
  const usual =
    sides.flatMap((side) => [...side.members.values()]).find(({ separator }) => separator)?.separator ??
    `,${model.open || (members[0]?.label.endsWith(" ") ? " " : "")}`;
  const parts = members.map(({ separator = usual, label, value }, at) => (at ? separator : "") + label + value.text);
  return `{${model.open}${parts.join("")}${model.close}}`;
}

type Three<T> = readonly [base: T, ours: T, theirs: T];

/** `undefined` for a key that goes. `dispute` chooses where the sides disagree. */
function mergeValues(
  name: string,
  [base, ours, theirs]: Three<Value | undefined>,
  dispute: (ours: Value | undefined, theirs: Value | undefined) => Value | undefined,
): Value | undefined {
  if (theirs?.meaning === ours?.meaning || theirs?.meaning === base?.meaning) return ours;
  if (ours?.meaning === base?.meaning) return theirs;
  if (!ours?.table || !theirs?.table || (base && !base.table)) return dispute(ours, theirs);
  const [was, our, their] = [base?.table?.members ?? new Map<string, Member>(), ours.table, theirs.table];
  const keys = keysInOrder(name, [...was.keys()], [...our.members.keys()], [...their.members.keys()]);
  if (!keys) return dispute(ours, theirs);
  const members = keys.flatMap((key): Member[] => {
    const [old, one, other] = [was.get(key), our.members.get(key), their.members.get(key)];
    const [member, value] = [one ?? other, mergeValues(key, [old?.value, one?.value, other?.value], dispute)];
    return member && value ? [{ ...member, value }] : [];
  });
  return { text: writeTable(members, [our, their]), meaning: "" };
}

const LAYOUT = {
  /** With a byte-order mark. */
  start: (text: string) => text.slice(0, text.length - text.trimStart().length),
  end: (text: string) => text.slice(text.trimEnd().length),
  newline: (text: string) => /\r?\n/.exec(text)?.[0] ?? "",
  indent: (text: string) => /\n([ \t]+)"/.exec(text)?.[1] ?? "",
};

type Layout = Record<keyof typeof LAYOUT, string>;

/** Ours, but for what only their side has changed. */
function mergeLayouts([base, ours, theirs]: Three<string>): Layout {
  const merged = Object.entries(LAYOUT).map(([name, of]) => [name, of(of(ours) === of(base) ? theirs : ours)]);
  return Object.fromEntries(merged);
}

/** No JSON string holds a line break, so this changes no value. */
function laidOut(source: string, { newline, indent }: Layout): string {
  const own = LAYOUT.indent(source);
  const text = newline && newline !== LAYOUT.newline(source) ? source.replace(/\r?\n/g, newline) : source;
  if (!own || !indent || own === indent) return text;
  return text.replace(/(?<=\n)[ \t]+/g, (space) => space.replaceAll(own, indent));
}

/** Git's markers around the lines from the first difference to the last. */
function withMarkers(ours: string, theirs: string, newline: string): string {
  const [our, their] = [ours.split(newline), theirs.split(newline)];
  const shared = (one: string[], other: string[]): number => {
    const differs = one.findIndex((line, at) => line !== other[at]);
    return differs < 0 ? one.length : differs;
  };
  const head = shared(our, their);
  const tail = shared(our.slice(head).reverse(), their.slice(head).reverse());
  const middle = (lines: string[]): string[] => lines.slice(head, lines.length - tail);
  const marked = ["<<<<<<< ours", ...middle(our), "=======", ...middle(their), ">>>>>>> theirs"];
  return [...our.slice(0, head), ...marked, ...our.slice(our.length - tail)].join(newline);
}

/** `undefined` when a version is no sound object. Unless it `isClean`, the text has conflict markers. */
export function mergeJson(sources: Three<string>): { text: string; isClean: boolean } | undefined {
  const layout = mergeLayouts(sources);
  const [base, ours, theirs] = sources.map((source) => readObject(laidOut(source, layout)));
  if (!base || !ours || !theirs) return undefined;
  let isClean = true;
  const preferring = (side: 0 | 1): string => {
    const merged = mergeValues("", [base, ours, theirs], (...values) => {
      isClean = false;
      return values[side];
    });
    return layout.start + merged?.text + layout.end;
  };
  const text = preferring(0);
  return { text: isClean ? text : withMarkers(text, preferring(1), layout.newline || "\n"), isClean };
}
