// The services' lines in a check's log. Once the check prints, they wait for its end, so its output stays in one piece.
import type { Service } from "../executors/executor.ts";
import { maskText } from "../output/secrets.ts";

/** A log keeps its last 3 MiB, most of which should be the check's. */
const HELD_BYTES = 512 * 1024;

const labelOf = ({ name }: Service): string => `[service ${name}] `;

export function openServiceLog(output: (chunk: Buffer) => void) {
  let held: Buffer[] | undefined;
  let [first, bytes, dropped, isInLine] = [0, 0, 0, false];
  return {
    /** `text` has one character for each byte. */
    add(service: Service, text: string): void {
      const line = Buffer.concat([Buffer.from(labelOf(service)), Buffer.from(`${text}\n`, "latin1")]);
      if (!held) {
        output(line);
        return;
      }
      held.push(line);
      for (bytes += line.length; bytes > HELD_BYTES; dropped++) bytes -= held[first++]?.length ?? 0;
      if (first > held.length / 2) [held, first] = [held.slice(first), 0];
    },
    addChecks(chunk: Buffer): void {
      held ??= [];
      isInLine = chunk.at(-1) !== 0x0a;
      output(chunk);
    },
    close(): void {
      const lines = held?.slice(first) ?? [];
      if (lines.length === 0) return;
      const note = dropped > 0 ? `[slipway: ${dropped} lines of the services' output left out]\n` : "";
      output(Buffer.concat([Buffer.from(`${isInLine ? "\n" : ""}${note}`), ...lines]));
    },
  };
}

/** What one service printed, out of the log's text. A secret is masked in a label too. */
export function printedBy(service: Service, log: string, secrets: readonly string[]): string {
  const label = maskText(secrets, labelOf(service));
  const lines = log.split("\n").filter((line) => line.startsWith(label));
  return lines.map((line) => line.slice(label.length)).join("\n");
}

export function withoutServices(services: readonly Service[], log: string, secrets: readonly string[]): string {
  const labels = services.map((service) => maskText(secrets, labelOf(service)));
  const lines = log.split("\n").filter((line) => !labels.some((label) => line.startsWith(label)));
  return lines.join("\n");
}
