import { existsSync, mkdirSync, type Stats, statSync } from "node:fs";
import type { Host } from "../../host/host.ts";
import { fromRow, toStored, type Value } from "./columns.ts";
import { damaged, explained, formatOf } from "./fitness.ts";
import { MIGRATIONS } from "./migrations.ts";
import { hasNotes } from "./note-files.ts";
import { type Connection, connect, isBusy } from "./sqlite.ts";

const BUSY_TIMEOUT_MS = 30_000;

const writeListeners = new Set<() => void>();

/** Tells of each write by this process, just before it is made. Returns a function that ends that. */
export function onWrite(listener: () => void): () => void {
  writeListeners.add(listener);
  return () => void writeListeners.delete(listener);
}

function examine(path: string, hasRigs: boolean): void {
  const reader = connect(path, BUSY_TIMEOUT_MS, true);
  try {
    formatOf(reader, path, hasRigs);
  } finally {
    reader.close();
  }
}

/** Columns are named as their TypeScript fields are, and `columns.ts` converts their values. */
export class Database {
  readonly #connection: Connection;
  readonly #statements = new Map<string, ReturnType<Connection["prepare"]>>();
  #onCommit: (() => void)[] = [];

  /** With `hasRigs`, a file without tables has lost them. */
  constructor(
    readonly path: string,
    hasRigs: boolean,
  ) {
    try {
      // A connection that can write copies the log into the file as it closes, even into one that we refuse.
      if (existsSync(`${path}-wal`) && existsSync(path)) examine(path, hasRigs);
      this.#connection = connect(path, BUSY_TIMEOUT_MS);
      this.#migrate(hasRigs);
    } catch (error) {
      throw explained(path, error);
    }
  }

  #use<T>(sql: string, action: (statement: ReturnType<Connection["prepare"]>) => T): T {
    if (writeListeners.size > 0 && !/^\s*(SELECT|PRAGMA)/.test(sql)) for (const listener of writeListeners) listener();
    try {
      return action(this.#prepare(sql));
    } catch (error) {
      throw explained(this.path, error);
    }
  }

  #prepare(sql: string): ReturnType<Connection["prepare"]> {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#use(sql, (statement) => statement.all(...values.map(toStored))).map((row) => fromRow<Row>(row));
  }

  /** Reads to the end even for one row: a statement left open would pin this connection to an old snapshot. */
  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#use(sql, (statement) => Number(statement.run(...values.map(toStored)).changes));
  }

  insert<Row>(table: string, fields: Partial<Row>): Row {
    const names = Object.keys(fields).map((name) => `"${name}"`);
    const sql = `INSERT INTO ${table} (${names.join()}) VALUES (${names.map(() => "?").join()}) RETURNING *`;
    return this.get<Row>(sql, ...(Object.values(fields) as Value[])) as Row;
  }

  update<Row>(table: string, id: number, fields: Partial<Row>): void {
    const assignments = Object.keys(fields).map((name) => `"${name}" = ?`);
    this.run(`UPDATE ${table} SET ${assignments.join()} WHERE id = ?`, ...(Object.values(fields) as Value[]), id);
  }

  /** Takes the write lock at once, so what `body` reads still holds when it writes. `body` must not await. */
  transaction<T>(body: () => T): T {
    if (this.#connection.isTransaction) return body();
    this.#connection.exec("BEGIN IMMEDIATE");
    try {
      const result = body();
      this.#connection.exec("COMMIT");
      // Taken off first, since an action may have a transaction of its own.
      for (const action of this.#onCommit.splice(0)) action();
      return result;
    } finally {
      this.#onCommit = [];
      if (this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
    }
  }

  afterCommit(action: () => void): void {
    if (this.#connection.isTransaction) this.#onCommit.push(action);
    else action();
  }

  #migrate(hasRigs: boolean): void {
    const format = formatOf(this.#connection, this.path, hasRigs);
    // In WAL mode NORMAL survives any crash of a process; a power cut may lose the last commits, never the file.
    this.#connection.exec("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
    if (format === MIGRATIONS.length) return;
    this.#enterWalMode();
    this.transaction(() => {
      for (const migration of MIGRATIONS.slice(formatOf(this.#connection, this.path, hasRigs)))
        this.#connection.exec(migration);
      this.#connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  /** SQLite does not apply its busy timeout to this one statement. */
  #enterWalMode(deadline = performance.now() + BUSY_TIMEOUT_MS): void {
    for (;;) {
      try {
        this.#connection.exec("PRAGMA journal_mode = WAL");
        return;
      } catch (error) {
        if (!isBusy(error) || performance.now() > deadline) throw error;
      }
    }
  }
}

const opened = new Map<string, { store: Database; inode: number | undefined }>();

const fileOf = (host: Host): Stats | undefined => statSync(host.paths.database, { throwIfNoEntry: false });

/** A process that runs for long follows `doctor` to the database that it rebuilt. */
export function database(host: Host): Database {
  const { database: path, state } = host.paths;
  const [known, file] = [opened.get(path), fileOf(host)];
  if (known && file?.size && file.ino === known.inode) return known.store;
  const hasRigs = hasNotes(host);
  // Before SQLite sees it: it takes an empty file for a new database, and deletes the log beside it.
  if (hasRigs && !fileOf(host)?.size)
    throw damaged(path, `it is ${file ? "empty" : "gone"}, though rigs are registered`);
  if (known && !file) return known.store;
  mkdirSync(state, { recursive: true, mode: 0o700 });
  const store = new Database(path, hasRigs);
  opened.set(path, { store, inode: fileOf(host)?.ino });
  return store;
}

export const forgetDatabase = (host: Host): void => void opened.delete(host.paths.database);

export const hasDatabase = (host: Host): boolean => existsSync(host.paths.database);

/** Whether the home has a database, or has lost one. */
export const hasRecords = (host: Host): boolean => hasDatabase(host) || hasNotes(host);
