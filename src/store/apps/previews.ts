import type { Host } from "../../host/host.ts";
import { clip } from "../../host/values/text.ts";
import { database } from "../database/database.ts";
import { REASON_LENGTH } from "./releases.ts";

/** How the build of a change's preview ended. */
export interface PreviewBuild {
  /** The change's, at that time. */
  readonly revision: number;
  /** Why it could not be built or started. */
  readonly failureReason: string | null;
  readonly endedAt: number;
}

type Shown = { readonly id: number; readonly revision: number };

/** Does nothing once the change shows other work. */
const setBuild = (host: Host, { id, revision }: Shown, build: PreviewBuild | null): void =>
  void database(host).run("UPDATE changes SET previewBuild = ? WHERE id = ? AND revision = ?", build, id, revision);

export function endPreviewBuild(host: Host, shown: Shown, reason: string | null): void {
  const failureReason = reason === null ? null : clip(reason, REASON_LENGTH);
  setBuild(host, shown, { revision: shown.revision, failureReason, endedAt: Date.now() });
}

/** The runner then builds it again. */
export const forgetPreviewBuild = (host: Host, shown: Shown): void => setBuild(host, shown, null);
