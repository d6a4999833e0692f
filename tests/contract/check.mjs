// Holds both sides of the GitHub stand-in's recorded traffic to GitHub's published schemas.
// Usage: node tests/contract/check.mjs FOLDER, after running scenarios with COUNTERSIGN_TRAFFIC=FOLDER.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { checkGraphql } from "./graphql.mjs";
import { checkRest } from "./rest.mjs";

const folder = process.argv[2];
const operations = new Set();
const problems = new Set();
let exchanges = 0;

for (const file of readdirSync(folder)) {
  for (const line of readFileSync(join(folder, file), "utf8").split("\n").filter(Boolean)) {
    const exchange = JSON.parse(line);
    const result = (exchange.target === "/graphql" ? checkGraphql : checkRest)(exchange);
    exchanges += 1;
    operations.add(result.name);
    for (const problem of result.problems) problems.add(`${result.name}: ${problem}`);
  }
}

if (exchanges === 0) problems.add(`No traffic was recorded in ${folder}`);
for (const problem of problems) console.error(problem);
console.log(`Contract: ${exchanges} exchanges, ${operations.size} operations, ${problems.size} problems`);
process.exitCode = problems.size ? 1 : 0;
