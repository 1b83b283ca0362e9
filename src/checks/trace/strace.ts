// How strace is started, and the calls that a traced step is refused because strace could not show what they read.
import { constants, endianness } from "node:os";
import { KNOWN_CALLS } from "./calls.ts";

/** `?` excuses a name that this machine lacks. These two have none, so a strace that is too old for them fails. */
const TRACED = ["%file", "openat2", "faccessat2", ...KNOWN_CALLS.map((name) => `?${name}`)];

/**
 * With `-D` the program keeps its parent and its number, so its status and its signals reach us as without strace.
 * Only the structures that hold a path or flags are read.
 */
export const straceArguments = (output: string): string[] => [
  ...["-D", "-f", "-q", "-y", "--seccomp-bpf", "-s", "0", "-a", "0", "-o", output],
  ...["-e", `trace=${TRACED.join()}`, "-e", "signal=!SIGCHLD,SIGURG", "-e", "abbrev=!sendmmsg"],
  ...["-e", "verbose=clone3,openat2,bind,connect,sendto,sendmsg,sendmmsg", "--"],
];

const [LOAD, AND, JUMP_IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x35, 0x06];
const [ALLOW, FAIL] = [0x7fff_0000, 0x0005_0000];
const X32_BIT = 0x4000_0000;

/**
 * A seccomp filter that answers ENOSYS, as an older kernel would, to io_uring (425 to 427) and to every call that is
 * newer than Linux 6.4 (451 on). These numbers are the same on all processors but MIPS and Alpha.
 */
export function refusedCalls(): Buffer {
  const program = [
    [LOAD, 0, 0, 0],
    [AND, 0, 0, ~X32_BIT >>> 0],
    // 32-bit ARM has calls of its own far above the others.
    [JUMP_IF_AT_LEAST, 4, 0, 0xf_0000],
    [JUMP_IF_AT_LEAST, 2, 0, 451],
    [JUMP_IF_AT_LEAST, 2, 0, 428],
    [JUMP_IF_AT_LEAST, 0, 1, 425],
    [RETURN, 0, 0, FAIL | constants.errno.ENOSYS],
    [RETURN, 0, 0, ALLOW],
  ] as const;
  const view = new DataView(new ArrayBuffer(program.length * 8));
  const isLittle = endianness() === "LE";
  for (const [index, [code, skipIfSo, skipIfNot, value]] of program.entries()) {
    view.setUint16(index * 8, code, isLittle);
    view.setUint8(index * 8 + 2, skipIfSo);
    view.setUint8(index * 8 + 3, skipIfNot);
    view.setUint32(index * 8 + 4, value, isLittle);
  }
  return Buffer.from(view.buffer);
}
