export const PREVIEWS = `
ALTER TABLE changes ADD COLUMN previewBuild TEXT;
`;
