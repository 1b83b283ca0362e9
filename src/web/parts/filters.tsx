// Controls that keep their value in the address. A new filter starts at the first page.
import type { ComponentChildren } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import { setQuery, useRoute } from "../route.ts";

const TYPING_MS = 200;

function useFilter(name: string): [value: string, set: (value: string) => void] {
  const { cursor: _cursor, page: _page, ...query } = useRoute().query;
  return [query[name] ?? "", (value) => setQuery({ ...query, [name]: value })];
}

export const Filters = ({ children }: { children: ComponentChildren }) => <search class="filters">{children}</search>;

export function Search({ label, hint }: { label: string; hint: string }) {
  const [id, [value, set]] = [useId(), useFilter("q")];
  const [typed, setTyped] = useState(value);
  useEffect(() => {
    const timer = typed === value ? undefined : setTimeout(() => set(typed), TYPING_MS);
    return () => clearTimeout(timer);
  });
  return (
    <div class="field wide">
      <label for={id}>{label}</label>
      <input
        id={id}
        type="search"
        value={typed}
        placeholder={hint}
        autocomplete="off"
        spellcheck={false}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </div>
  );
}

/** `options` are values by their labels. The empty one is the default. */
export function Choice(props: { label: string; name: string; options: Readonly<Record<string, string>> }) {
  const [id, [value, set]] = [useId(), useFilter(props.name)];
  const isOffered = Object.values(props.options).includes(value);
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      <select id={id} value={value} onChange={(event) => set(event.currentTarget.value)}>
        {Object.entries({ ...props.options, ...(!isOffered && { [value]: value }) }).map(([label, each]) => (
          <option key={each} value={each}>
            {label}
          </option>
        ))}
      </select>
    </div>
  );
}

/** A filter that a link has set. */
export function Chip({ label, name }: { label: string; name: string }) {
  const [value, set] = useFilter(name);
  return value ? (
    <button type="button" class="button chip" title="Remove this filter" onClick={() => set("")}>
      <span class="clipped">
        {label}: {value}
      </span>
      <span aria-hidden="true">×</span>
    </button>
  ) : null;
}

export const Pages = ({ links, about }: { links: Readonly<Record<string, string | false>>; about: string }) => (
  <nav class="row foot" aria-label="Pages">
    <span class="quiet" role="status">
      {about}
    </span>
    <span class="row end">
      {Object.entries(links).map(
        ([label, href]) =>
          href && (
            <a key={label} class="button small" href={href}>
              {label}
            </a>
          ),
      )}
    </span>
  </nav>
);
