import type { Environment } from "../host/host.ts";
import { printable } from "../host/values/text.ts";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export type Style = keyof typeof STYLES;

export interface Streams {
  readonly stdin: () => NodeJS.ReadStream;
  readonly stdout: () => NodeJS.WriteStream;
  readonly stderr: () => NodeJS.WriteStream;
}

export interface Terminal {
  readonly streams: Streams;
  /** Whether stderr is a terminal that can redraw a line. */
  isLive(): boolean;
  /** Styles text. The style shows only on a stream that takes colour. */
  paint(style: Style, text: string): string;
  /** A line of the answer, on stdout. Bytes go to a pipe as they are. */
  answer(text: string | Buffer): void;
  /** A line of progress or a hint, on stderr. */
  note(text: string): void;
  /** The text as `note` would write it. */
  render(text: string): string;
}

export function createTerminal(streams: Streams, env: Environment): Terminal {
  // Styles travel as marks that no outside text can guess, so all else can be made printable as it is written.
  const mark = `\uE000${Math.random().toString(36).slice(2)}:`;
  const marks = new RegExp(`${mark}(\\d+);`, "g");
  const isTerminal = (stream: NodeJS.WriteStream): boolean => stream.isTTY === true && env.TERM !== "dumb";
  const render = (stream: NodeJS.WriteStream, text: string): string =>
    printable(text).replace(marks, isTerminal(stream) && !env.NO_COLOR ? "\x1b[$1m" : "");
  const write = (stream: NodeJS.WriteStream, text: string | Buffer): void => {
    if (typeof text !== "string" && !stream.isTTY) stream.write(text);
    else stream.write(`${render(stream, text.toString().replace(/\n$/, ""))}\n`);
  };
  return {
    streams,
    isLive: () => isTerminal(streams.stderr()),
    paint: (style, text) => `${mark}${STYLES[style]};${text}${mark}0;`,
    answer: (text) => write(streams.stdout(), text),
    note: (text) => write(streams.stderr(), text),
    render: (text) => render(streams.stderr(), text),
  };
}

export const withoutStyles = (text: string): string => text.replace(/\uE000\w*:\d+;/g, "");
