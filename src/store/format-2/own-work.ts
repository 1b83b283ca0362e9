export const OWN_WORK = `
ALTER TABLE workspaces ADD COLUMN parentId INTEGER;
ALTER TABLE workspaces ADD COLUMN targetTip TEXT;
ALTER TABLE submissions ADD COLUMN lineage TEXT;
ALTER TABLE submissions ADD COLUMN includes TEXT;
ALTER TABLE submissions ADD COLUMN landedOn TEXT;
`;
