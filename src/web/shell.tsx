import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { discardDrafts } from "./change/text-box.tsx";
import { ask, OpenQuestion } from "./controls/question.tsx";
import { Toast } from "./controls/toast.tsx";
import { useConnection } from "./live/events.ts";
import { useOverview, useProjects } from "./live/resources.ts";
import { storeToken } from "./live/token.ts";
import { Page } from "./pages/page.tsx";
import { Badge } from "./parts/badge.tsx";
import { Brand } from "./parts/brand.tsx";
import { setReviewCount } from "./parts/heading.tsx";
import { Icon } from "./parts/icon.tsx";
import { Notice } from "./parts/notice.tsx";
import { Pending } from "./parts/pending.tsx";
import { Prose } from "./parts/prose.tsx";
import { Places } from "./places.tsx";
import { link, useRoute } from "./route.ts";
import { ThemeSwitch } from "./theme.tsx";
import { returnTo } from "./visits.ts";

function signOut(): void {
  discardDrafts();
  storeToken(null);
}

export function Shell() {
  const connection = useConnection();
  const [overview, projects, { parts, visit }] = [useOverview(), useProjects(), useRoute()];
  const archived = new Set(projects.data?.filter(({ status }) => status === "archived").map(({ rig }) => rig));
  const rigs = overview.data?.rigs.filter(({ name }) => !archived.has(name)) ?? [];
  const latest = overview.data?.latest.filter(({ rig }) => !archived.has(rig)) ?? [];
  const reviews = rigs.flatMap((rig) => rig.reviews).length;
  useEffect(() => {
    setReviewCount(reviews);
    return () => setReviewCount(0);
  }, [reviews]);
  const main = useRef<HTMLElement>(null);
  const shown = useRef(visit);
  // As after a real page load, reading starts at the top of a new page, and after Back where it left off.
  useLayoutEffect(() => {
    if (shown.current === visit || !main.current) return undefined;
    shown.current = visit;
    ask(undefined);
    return returnTo(visit, main.current);
  }, [visit]);

  return (
    <div class="shell">
      <button type="button" class="skip button" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header class="side">
        <Brand />
        <Places rigs={rigs} projects={projects.data ?? []} here={link(...parts.slice(0, 2))} />
        <div class="tools">
          <span role="status" aria-label="Connection">
            <Badge state={connection} />
          </span>
          <ThemeSwitch />
          <button type="button" class="button bare" aria-label="Sign out" title="Sign out" onClick={signOut}>
            <Icon name="leave" />
          </button>
        </div>
      </header>
      <main class="content stack" ref={main} tabIndex={-1}>
        {connection === "reconnecting" && (
          <Notice tone="warn">
            <Prose text="Reconnecting. This page may be out of date until `slipway serve` answers again." />
          </Notice>
        )}
        {overview.data && projects.data ? (
          <Page parts={parts} overview={{ rigs, latest }} projects={projects.data} />
        ) : (
          <Pending error={overview.error ?? projects.error} />
        )}
        <Toast />
        <OpenQuestion />
      </main>
    </div>
  );
}
