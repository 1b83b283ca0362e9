import { parse, TomlError } from "smol-toml";
import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { type Format, type KeyPath, lineEnding } from "./format.ts";

type Table = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;
interface Found {
  readonly path: KeyPath;
  readonly node: Table | AST.TOMLKeyValue;
}

/** Each server has a table of its own: `[mcp_servers.NAME]`. */
const SERVER_DEPTH = 2;

function* walk(table: Table, path: KeyPath): Generator<Found> {
  yield { path, node: table };
  for (const node of table.body) {
    if (node.type === "TOMLTable") yield* walk(node, node.resolvedKey);
    else {
      const inner = [...path, ...getStaticTOMLValue(node.key)];
      yield { path: inner, node };
      if (node.value.type === "TOMLInlineTable") yield* walk(node.value, inner);
    }
  }
}

const startsWith = (path: KeyPath, start: KeyPath): boolean => start.every((key, index) => path[index] === key);

/** JSON's strings are TOML's too. */
const literal = (value: unknown): string =>
  Array.isArray(value) ? `[${value.map(literal).join(", ")}]` : JSON.stringify(value);

function remove(text: string, { range, parent }: AST.TOMLKeyValue): string {
  const [before, after] = [text.slice(0, range[0]), text.slice(range[1])];
  if (parent.type !== "TOMLInlineTable") return before + after.replace(/^\r?\n/, "");
  return /^\s*,/.test(after) ? before + after.replace(/^\s*, */, "") : before.replace(/,\s*$/, "") + after;
}

function insert(text: string, found: readonly Found[], path: KeyPath, value: unknown): string {
  const eol = lineEnding(text);
  const pair = (depth: number): string => `${path.slice(depth).join(".")} = ${literal(value)}`;
  const put = (at: number, added: string): string => text.slice(0, at) + added + text.slice(at);
  const server = path.slice(0, Math.min(SERVER_DEPTH, path.length - 1));
  const [table] = found
    .filter((each) => startsWith(path, each.path))
    .sort((a, b) => a.path.length - b.path.length)
    .reverse();
  const depth = table?.path.length ?? 0;
  if (table?.node.type === "TOMLInlineTable") {
    const last = table.node.body.at(-1);
    return last ? put(last.range[1], `, ${pair(depth)}`) : put(table.node.range[0] + 1, pair(depth));
  }
  const siblings = found.filter((each) => each.node.parent === table?.node && each.node.type === "TOMLKeyValue");
  const anchor = siblings.filter((each) => startsWith(each.path, server)).at(-1) ?? (depth >= server.length && table);
  if (anchor) {
    const end = anchor.node.range[1];
    return put(end + text.slice(end).search(/\r?\n|$/), eol + pair(depth));
  }
  const gap = text === "" ? "" : eol.repeat(text.endsWith("\n") ? 1 : 2);
  return `${text}${gap}[${server.join(".")}]${eol}${pair(server.length)}${eol}`;
}

export const TOML_FORMAT: Format = {
  read(text) {
    try {
      return parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      throw error instanceof TomlError ? new Error(`it is not valid TOML at line ${error.line}`) : error;
    }
  },
  set(text, path, value) {
    const found = [...walk(parseTOML(text, { tomlVersion: "1.1" }).body[0], [])];
    const nodeAt = (keys: KeyPath) =>
      found.find((each) => each.path.length === keys.length && startsWith(each.path, keys))?.node;
    const [node, parent] = [nodeAt(path), nodeAt(path.slice(0, -1))];
    // An index can only add to the end of a list that has items.
    const end = parent?.type === "TOMLKeyValue" && parent.value.type === "TOMLArray" && parent.value.elements.at(-1);
    if (end) return `${text.slice(0, end.range[1])}, ${literal(value)}${text.slice(end.range[1])}`;
    if (node?.type !== "TOMLKeyValue") return insert(text, found, path, value);
    if (value === undefined) return remove(text, node);
    return text.slice(0, node.value.range[0]) + literal(value) + text.slice(node.value.range[1]);
  },
};
