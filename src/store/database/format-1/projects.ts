export const PROJECTS = `
CREATE TABLE projects (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  slug TEXT NOT NULL UNIQUE COLLATE NOCASE,
  status TEXT NOT NULL DEFAULT 'active',
  url TEXT NOT NULL,
  forgeId INTEGER,
  rigId INTEGER UNIQUE REFERENCES rigs (id) ON DELETE SET NULL,
  seed TEXT,
  archivedAt INTEGER,
  createdAt INTEGER NOT NULL
);
`;
