/** No foreign key: an entry outlives its rig. */
export const AUDIT_LOG = `
CREATE TABLE audit_log (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at INTEGER NOT NULL,
  rig TEXT COLLATE NOCASE,
  profile TEXT,
  role TEXT,
  agent TEXT,
  tool TEXT NOT NULL,
  details TEXT NOT NULL,
  outcome TEXT NOT NULL,
  code TEXT,
  message TEXT
);
`;
