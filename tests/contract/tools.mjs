// The packages of package.json, where scripts/install-tools puts them.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const tools = process.env.COUNTERSIGN_TOOLS ?? fileURLToPath(new URL("../../.deps/tools", import.meta.url));

export const load = createRequire(resolve(tools, "npm/package.json"));
export const read = (path) => readFileSync(resolve(tools, "npm/node_modules", path), "utf8");
