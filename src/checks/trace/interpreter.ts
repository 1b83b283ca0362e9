// The file that the kernel opens to run another, with no system call to show for it.

import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { logIgnored } from "../../host/debug.ts";
import { logUnlessMissing } from "../../host/files/files.ts";

const START_BYTES = 16_384;
const SCRIPT_LINE_BYTES = 256;
const PT_INTERP = 3;

/** Enough of a regular file to name its interpreter. Anything else at that path, a link too, gives `undefined`. */
export function readStart(file: string | Buffer): Buffer | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    if (!fstatSync(fd).isFile()) return undefined;
    const start = Buffer.alloc(START_BYTES);
    return start.subarray(0, readSync(fd, start, 0, START_BYTES, 0));
  } catch (error) {
    logUnlessMissing("the start of a file that was run cannot be read", error);
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Throws a `RangeError` where it needs bytes that `start` lacks. */
function loaderOf(start: Buffer): string | undefined {
  const view = new DataView(start.buffer, start.byteOffset, start.length);
  const [isWide, isLittle] = [view.getUint8(4) === 2, view.getUint8(5) === 1];
  const word = (narrow: number, wide: number, base = 0): number =>
    isWide ? Number(view.getBigUint64(base + wide, isLittle)) : view.getUint32(base + narrow, isLittle);
  const [size, count] = [view.getUint16(isWide ? 54 : 42, isLittle), view.getUint16(isWide ? 56 : 44, isLittle)];
  for (let index = 0; index < count; index++) {
    const header = word(28, 32) + index * size;
    if (view.getUint32(header, isLittle) !== PT_INTERP) continue;
    const from = word(4, 8, header);
    const end = start.indexOf(0, from);
    if (end < 0) throw new RangeError("the loader's name is further on");
    return start.toString("latin1", from, end);
  }
  return undefined;
}

/** What a script's `#!` line or a program's ELF header names. `null` when these bytes do not tell. */
export function interpreterOf(start: Buffer): string | undefined | null {
  const text = start.toString("latin1", 0, SCRIPT_LINE_BYTES);
  if (!text.startsWith("\x7fELF")) return /^#![ \t]*([^ \t\n\0]+)/.exec(text)?.[1];
  try {
    return loaderOf(start);
  } catch (error) {
    logIgnored("an ELF header does not tell its loader", error);
    return null;
  }
}
