export const RIGS = `
CREATE TABLE rigs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  path TEXT NOT NULL UNIQUE,
  identity TEXT NOT NULL UNIQUE,
  url TEXT NOT NULL,
  branch TEXT NOT NULL,
  head TEXT NOT NULL,
  nextHead TEXT,
  hosted INTEGER NOT NULL DEFAULT 0,
  client TEXT,
  destinations TEXT NOT NULL DEFAULT '{"fetch":[],"push":[]}',
  paused INTEGER NOT NULL DEFAULT 0,
  generation INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL
);
CREATE TABLE removed_rigs (
  identity TEXT NOT NULL,
  branch TEXT NOT NULL,
  generation INTEGER NOT NULL,
  PRIMARY KEY (identity, branch)
);
`;
