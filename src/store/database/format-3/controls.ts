export const CONTROLS = `
ALTER TABLE submissions ADD COLUMN priority TEXT NOT NULL DEFAULT 'normal';
ALTER TABLE submissions ADD COLUMN approval TEXT;
ALTER TABLE submissions ADD COLUMN reverts INTEGER;
ALTER TABLE submissions ADD COLUMN revertedBy INTEGER;
`;
