export const WORKSPACES = `
CREATE TABLE workspaces (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  item TEXT NOT NULL,
  state TEXT NOT NULL,
  path TEXT NOT NULL,
  worktree TEXT NOT NULL,
  branch TEXT NOT NULL,
  target TEXT NOT NULL,
  base TEXT NOT NULL,
  port INTEGER UNIQUE,
  agent TEXT,
  issue INTEGER,
  request INTEGER,
  createdAt INTEGER NOT NULL,
  UNIQUE (rigId, item)
);

CREATE TABLE kept (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  rigId INTEGER REFERENCES rigs ON DELETE SET NULL,
  workspaceId INTEGER NOT NULL,
  item TEXT NOT NULL,
  state TEXT NOT NULL,
  workspace TEXT NOT NULL,
  commonDir TEXT NOT NULL,
  files TEXT NOT NULL,
  metadata TEXT NOT NULL,
  head TEXT,
  headBranch TEXT,
  branchTip TEXT,
  keptAt INTEGER NOT NULL
);
CREATE INDEX keptByItem ON kept (rigId, item);
CREATE INDEX keptByWorkspace ON kept (workspaceId);
`;
