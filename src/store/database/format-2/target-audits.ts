export const TARGET_AUDITS = `
CREATE TABLE targetAudits (
  id INTEGER PRIMARY KEY REFERENCES rigs ON DELETE CASCADE,
  seen TEXT NOT NULL,
  everyMs REAL,
  since INTEGER NOT NULL,
  endedAt INTEGER,
  faultedAt INTEGER,
  failure TEXT,
  revoked TEXT
);
`;
