// The text that strace writes, as lines and calls. All strings have one latin1 character for each byte.

/** Thrown where the trace shows something that cannot be put down as paths. */
export class Unaccounted extends Error {}

const LONGEST_LINE = 1 << 20;

/** Cuts a stream into lines. `rest` is what follows the last whole one. */
export function splitLines(listener: (line: string) => void) {
  let rest = "";
  return {
    write(chunk: Buffer): void {
      const [first = "", ...others] = chunk.toString("latin1").split("\n");
      const lines = [rest + first, ...others];
      for (const [index, line] of lines.entries()) {
        if (line.length > LONGEST_LINE) throw new Unaccounted("a line of the trace was too long");
        if (index < others.length) listener(line);
        else rest = line;
      }
    },
    rest: (): string => rest,
  };
}

export interface Call {
  readonly name: string;
  readonly args: readonly string[];
  /** What follows `=`. Absent while the call runs, and `?` when its process ended first. */
  readonly result: string | undefined;
}

/** A string, a descriptor's path in angle brackets, or punctuation. Strace escapes what would end the first two. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<=\w)<[^<>]*>|[,()[\]{}]/g;

/** Reads `name(a, b) = result`, or any start of that. */
export function parseCall(text: string): Call {
  const open = text.indexOf("(");
  if (open < 1) throw new Unaccounted("a line of the trace made no sense");
  const name = text.slice(0, open);
  const args: string[] = [];
  let [from, depth] = [open + 1, 0];
  TOKEN.lastIndex = from;
  while (TOKEN.test(text)) {
    const end = TOKEN.lastIndex;
    const last = text[end - 1];
    if (last === "(" || last === "[" || last === "{") depth++;
    else if (last === '"' || last === ">") continue;
    else if (depth > 0) depth -= last === "," ? 0 : 1;
    else {
      args.push(text.slice(from, end - 1).trim());
      from = end;
      if (last !== ",") return { name, args, result: text.slice(text.indexOf("=", end) + 1).trim() };
    }
  }
  return { name, args: [...args, text.slice(from).trim()], result: undefined };
}

/** The name of the error. A call that is to be restarted has one too. */
export const errorOf = ({ result }: Call): string | undefined => /^(?:-1|\?) (E\w+)/.exec(result ?? "")?.[1];

/** Whether an argument, other than a path, names such a flag. */
export const hasFlag = ({ args }: Call, flag: RegExp): boolean =>
  args.some((arg) => !arg.startsWith('"') && !arg.includes("</") && flag.test(arg));

const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", v: "\v", f: "\f" };

function unescaped(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(/\\(?:([0-7]{1,3})|(.))/g, (_, octal: string | undefined, letter: string) =>
    octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter),
  );
}

/** `undefined` for an address, and for a string that was cut short. */
export const stringOf = (arg: string): string | undefined =>
  arg.startsWith('"') && arg.endsWith('"') ? unescaped(arg.slice(1, -1)) : undefined;

/** What the kernel calls a descriptor: a path, or a name such as `pipe:[1]`. */
export function descriptorOf(arg: string): string | undefined {
  const open = arg.indexOf("<");
  return open < 0 ? undefined : unescaped(arg.slice(open + 1, arg.indexOf(">", open)));
}

/** The paths of the Unix sockets that a call names. */
export const socketsOf = ({ args }: Call): string[] =>
  [...args.join().matchAll(/sun_path="([^"\\]*(?:\\.[^"\\]*)*)"/g)].map(([, path = ""]) => unescaped(path));
