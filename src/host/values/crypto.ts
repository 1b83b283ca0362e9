import { createRequire } from "node:module";

/** Node takes some 4 ms to load this module, and most commands never use it. */
export const nodeCrypto = (): typeof import("node:crypto") => createRequire(process.execPath)("node:crypto");
