export const CHANGES = `
CREATE TABLE changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  goal TEXT NOT NULL,
  clientRequestId TEXT,
  target TEXT NOT NULL,
  branch TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'planning',
  title TEXT,
  base TEXT,
  submissionId INTEGER,
  "commit" TEXT,
  generation INTEGER,
  failure TEXT,
  noVerdict INTEGER NOT NULL DEFAULT 0,
  agentCalls INTEGER NOT NULL DEFAULT 0,
  callsAtRetry INTEGER NOT NULL DEFAULT 0,
  spentMs INTEGER NOT NULL DEFAULT 0,
  isCancelling INTEGER NOT NULL DEFAULT 0,
  createdAt INTEGER NOT NULL,
  endedAt INTEGER,
  UNIQUE (rigId, clientRequestId)
);
CREATE INDEX changesByRig ON changes (rigId, id);
CREATE INDEX openChanges ON changes (id) WHERE endedAt IS NULL;

CREATE TABLE tasks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  changeId INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
  key TEXT NOT NULL,
  title TEXT NOT NULL,
  kind TEXT NOT NULL,
  objective TEXT NOT NULL,
  dependsOn TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'waiting',
  step TEXT NOT NULL DEFAULT 'agent',
  isFinal INTEGER NOT NULL DEFAULT 0,
  item TEXT,
  head TEXT,
  repairs INTEGER NOT NULL DEFAULT 0,
  attempts INTEGER NOT NULL DEFAULT 0,
  submissions TEXT NOT NULL DEFAULT '[]',
  failure TEXT,
  UNIQUE (changeId, key)
);
`;
