import type { ComponentChildren } from "preact";
import { Icon } from "./icon.tsx";

interface Props {
  readonly href: string;
  readonly style?: string;
  readonly children: ComponentChildren;
}

/** Opens a new tab. A forge may give any address, and only a web one is linked. */
export const OutsideLink = ({ href, style = "", children }: Props) =>
  /^https?:\/\//i.test(href) ? (
    <a class={`button ${style}`} href={href} target="_blank" rel="noreferrer">
      {children} <Icon name="outside" />
    </a>
  ) : null;
