export const HOOKS = `
CREATE TABLE hookEvents (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  uuid TEXT NOT NULL,
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  workspaceId INTEGER REFERENCES workspaces ON DELETE CASCADE,
  event TEXT NOT NULL,
  details TEXT NOT NULL
);

CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  uuid TEXT NOT NULL,
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  workspaceId INTEGER REFERENCES workspaces ON DELETE CASCADE,
  event TEXT NOT NULL,
  hook TEXT NOT NULL,
  knownHooks TEXT NOT NULL,
  failures INTEGER NOT NULL DEFAULT 0,
  dueAt INTEGER,
  problem TEXT,
  failedAt INTEGER,
  body TEXT NOT NULL
);
CREATE INDEX deliveriesByHook ON deliveries (hook);
CREATE INDEX deliveriesByEvent ON deliveries (uuid);

CREATE TABLE redTargets (
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  target TEXT NOT NULL,
  tip TEXT NOT NULL,
  PRIMARY KEY (rigId, target)
);

ALTER TABLE submissions ADD COLUMN announcedHold TEXT;
`;
