export const CALLS = `
CREATE TABLE calls (
  id INTEGER PRIMARY KEY,
  changeId INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
  taskId INTEGER REFERENCES tasks ON DELETE SET NULL,
  tokens TEXT,
  cost TEXT
);
CREATE INDEX callsByChange ON calls (changeId);
CREATE INDEX callsByTask ON calls (taskId);
`;
