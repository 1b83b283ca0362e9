// A world as lines of JSON: the database's statements, then the files. `{{root}}` stands for the world's folder.
import { isUtf8 } from "node:buffer";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { connect } from "../../src/store/database/sqlite.ts";
import { PROJECT } from "../world.ts";

const ROOT = "{{root}}";
/** What belongs to the machine or is made again on demand, and git's samples. */
const LEFT_OUT =
  /^(user|scripted|slipway\/(slipway\.db|config\.toml|locks|runner|environments|places|spares|scratch|trash|logs\/runner))|slipway-place-|\.sample$|\/(description|info\/exclude)$/;

const fileOf = (format) => join(PROJECT, `test/stored-homes/format-${format}.jsonl`);

export const schemaOf = (connection) =>
  connection
    .prepare("SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%' ORDER BY type DESC, name")
    .all()
    .map(({ sql }) => sql);

export const storedLines = (format, root = ROOT) =>
  readFileSync(fileOf(format), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line.replaceAll(ROOT, root)));

/** Refuses to replace a home that is stored already. */
export function storeWorld({ root, home }, format) {
  const connection = connect(join(home, "slipway.db"), 5000);
  const tables = connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name").all();
  const rowsOf = ({ name }) =>
    connection
      .prepare(`SELECT * FROM ${name}`)
      .all()
      .map((row) => ({ table: name, row }));
  const files = readdirSync(root, { recursive: true })
    .filter((path) => !LEFT_OUT.test(path))
    .sort()
    .flatMap((path) => {
      const entry = statSync(join(root, path));
      if (entry.isDirectory()) return readdirSync(join(root, path)).length === 0 ? { folder: path } : [];
      const bytes = readFileSync(join(root, path));
      const encoding = isUtf8(bytes) ? "utf8" : "base64";
      return { path, mode: entry.mode & 0o777, encoding, content: bytes.toString(encoding) };
    });
  const lines = [...schemaOf(connection).map((sql) => ({ sql })), ...tables.flatMap(rowsOf), ...files];
  connection.close();
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  writeFileSync(fileOf(format), text.replaceAll(root, ROOT).replaceAll(PROJECT, `${ROOT}/installation/`), {
    flag: "wx",
  });
}

export function unpackWorld({ root, home }, format) {
  mkdirSync(home);
  const connection = connect(join(home, "slipway.db"), 5000);
  connection.exec(`PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF; PRAGMA user_version = ${format}; BEGIN`);
  // Triggers come after the rows, which hold what they wrote already.
  const isTrigger = ({ sql }) => Number(/^CREATE TRIGGER/.test(sql));
  const lines = storedLines(format, root).sort((a, b) => isTrigger(a) - isTrigger(b));
  for (const { sql, table, row, folder, path, mode, encoding, content } of lines) {
    if (sql) connection.exec(sql);
    else if (row) {
      if (table === "sqlite_sequence") connection.prepare("DELETE FROM sqlite_sequence WHERE name = ?").run(row.name);
      const values = Object.values(row);
      connection.prepare(`INSERT INTO ${table} VALUES (${values.map(() => "?")})`).run(...values);
    } else mkdirSync(join(root, folder ?? dirname(path)), { recursive: true });
    if (path) writeFileSync(join(root, path), content, { encoding, mode });
  }
  // Or its 7 days would be over.
  connection.exec(`UPDATE kept SET keptAt = ${Date.now()}; COMMIT`);
  connection.close();
}
