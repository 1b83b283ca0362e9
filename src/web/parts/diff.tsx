import parseDiff, { type File, type Change as Line } from "parse-diff";
import { useMemo, useState } from "preact/hooks";
import type { ChangeDiff } from "../../http/shapes.ts";
import { count } from "../format.ts";
import type { Live } from "../live/use-live.ts";
import { Few } from "./few.tsx";
import { Panel } from "./panel.tsx";
import { Pending } from "./pending.tsx";

/** Past either, a file starts folded and costs nothing until it is opened. */
const OPEN_FILES = 12;
const OPEN_LINES = 200;
const LISTED_FILES = 100;

const TONES = { add: "good", del: "bad", normal: "" };

function numbers(line: Line): [number?, number?] {
  if (line.content.startsWith("\\")) return [];
  if (line.type === "normal") return [line.ln1, line.ln2];
  return line.type === "add" ? [undefined, line.ln] : [line.ln];
}

function nameOf({ from, to, deleted, new: added }: File): string | undefined {
  if (deleted) return from;
  return added || from === to ? to : `${from} → ${to}`;
}

const Counts = ({ files }: { files: readonly File[] }) => (
  <span class="counts end">
    <span class="good">+{files.reduce((sum, file) => sum + file.additions, 0)}</span>{" "}
    <span class="bad">−{files.reduce((sum, file) => sum + file.deletions, 0)}</span>
  </span>
);

function FileDiff({ file, early }: { file: File; early: boolean }) {
  const [open, setOpen] = useState(early && file.chunks.length > 0 && file.additions + file.deletions <= OPEN_LINES);
  return (
    <details class="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{nameOf(file)}</code>
        <span class="quiet">{file.new ? "new" : file.deleted && "deleted"}</span>
        <Counts files={[file]} />
      </summary>
      {open && file.chunks.length === 0 && <p class="padded quiet">No lines of text changed.</p>}
      {open &&
        file.chunks.map(({ content, changes }) => (
          <div key={content} class="hunk">
            <p>{content}</p>
            {changes.map((line, index) => (
              <div key={index} class={TONES[line.type]}>
                <i>{numbers(line)[0]}</i>
                <i>{numbers(line)[1]}</i>
                <code>{line.content}</code>
              </div>
            ))}
          </div>
        ))}
    </details>
  );
}

export function Diff({ data, error }: Live<ChangeDiff & { pathCount?: number }>) {
  const files = useMemo(() => parseDiff(data?.patch), [data?.patch]);
  const aside = files.length > 0 && (
    <>
      {count(data?.pathCount ?? data?.paths.length ?? 0, "file")} <Counts files={files} />
    </>
  );
  return (
    <Panel title="Diff" aside={aside}>
      {!data && <Pending error={error} />}
      {data && files.length === 0 && <p class="empty quiet">Nothing has changed.</p>}
      {data?.truncated && (
        <details class="fold">
          <summary class="wrong">
            It is too long to show whole. Open this for its files, and read the rest with git.
          </summary>
          <pre class="padded">{data.paths.join("\n")}</pre>
        </details>
      )}
      <Few name="files" items={files} few={LISTED_FILES}>
        {(shown) => shown.map((file, index) => <FileDiff key={nameOf(file)} file={file} early={index < OPEN_FILES} />)}
      </Few>
    </Panel>
  );
}
