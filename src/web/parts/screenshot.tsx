import { useEffect, useRef, useState } from "preact/hooks";
import { asApiError, request } from "../live/api.ts";

/** An `img` cannot send the token, so the picture is fetched, once it scrolls into view. If there is none, nothing shows. */
export function Screenshot({ path, name, caption }: { path: string; name: string; caption: string }) {
  const [url, setUrl] = useState<string>();
  const [isMissing, setMissing] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const watcher = new IntersectionObserver(async (entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      try {
        setUrl(URL.createObjectURL(await (await request(path)).blob()));
        watcher.disconnect();
      } catch (thrown) {
        setMissing(asApiError(thrown).code === "unknown_screenshot");
      }
    });
    if (frame.current) watcher.observe(frame.current);
    return () => watcher.disconnect();
  }, [path]);
  useEffect(() => () => URL.revokeObjectURL(url ?? ""), [url]);
  if (isMissing) return null;
  return (
    <div class="screenshot" ref={frame}>
      <a href={url} target="_blank" rel="noreferrer">
        {url && <img src={url} alt={`Screenshot ${name}`} />}
      </a>
      <p class="quiet" aria-hidden="true">
        {caption}
      </p>
    </div>
  );
}
