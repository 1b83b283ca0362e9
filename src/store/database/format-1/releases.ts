/** The pointer is a project's one `deployed` row. */
export const RELEASES = `
CREATE TABLE releases (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  projectId TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
  generation INTEGER NOT NULL,
  "commit" TEXT NOT NULL,
  restores INTEGER,
  status TEXT NOT NULL DEFAULT 'queued',
  bundle TEXT,
  folder TEXT,
  failureReason TEXT,
  createdAt INTEGER NOT NULL,
  endedAt INTEGER
);
CREATE INDEX releasesByProject ON releases (projectId, generation, id);
CREATE INDEX dueReleases ON releases (id) WHERE endedAt IS NULL;
CREATE UNIQUE INDEX pointers ON releases (projectId) WHERE status = 'deployed';
`;
