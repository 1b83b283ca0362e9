export const PUSHES = `
CREATE TABLE pushes (
  rigId INTEGER NOT NULL REFERENCES rigs ON DELETE CASCADE,
  identity TEXT NOT NULL,
  branch TEXT NOT NULL,
  workspaceId INTEGER,
  pushed TEXT,
  pushing TEXT,
  PRIMARY KEY (rigId, identity, branch)
);
`;
