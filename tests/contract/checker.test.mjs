// Shows that the contract check can fail, on either side of either API.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";

import { checkGraphql } from "./graphql.mjs";
import { checkRest } from "./rest.mjs";

const sha = "a".repeat(40);
const wire = (exchange) => ({ ...exchange, request: JSON.stringify(exchange.request), response: JSON.stringify(exchange.response) });

const merge = {
  method: "PUT",
  target: "/repos/acme/shop/pulls/7/merge",
  request: { sha, merge_method: "squash" },
  status: 200,
  response: { merged: true, message: "Merged", sha },
};
const query = "query P($n: Int!) { repository(owner: \"a\", name: \"b\") { pullRequest(number: $n) { state author { login } } } }";
const pull = (fields) => ({ data: { repository: { pullRequest: { state: "OPEN", author: { login: "x" }, ...fields } } } });
const observe = { request: { query, variables: { n: 7 } }, status: 200, response: pull({}) };

test("good exchanges pass", () => {
  assert.deepEqual(checkRest(wire(merge)).problems, []);
  assert.deepEqual(checkGraphql(wire(observe)).problems, []);
});

const review = { method: "POST", target: "/repos/acme/shop/pulls/7/reviews", status: 404 };
for (const [expected, change] of [
  [/no such operation/, { target: "/repos/acme/shop/pulls/7/squash" }],
  [/unknown query parameter force/, { target: `${merge.target}?force=1` }],
  [/unknown request key head_sha/, { request: { head_sha: sha } }],
  [/unknown request key comments.row/, { ...review, request: { comments: [{ path: "a", body: "b", row: 1 }] } }],
  [/request: .*allowed values/, { request: { merge_method: "SQUASH" } }],
  [/undocumented status 201/, { status: 201 }],
  [/response 200: .*'merged'/, { response: { message: "Merged", sha } }],
]) {
  test(`REST: ${expected.source}`, () => assert.match(checkRest(wire({ ...merge, ...change })).problems.join(), expected));
}

for (const [expected, change] of [
  [/Cannot query field "status"/, { request: { query: query.replace("state", "status"), variables: { n: 7 } } }],
  [/Variable "\$n" got invalid value/, { request: { query, variables: { n: "7" } } }],
  [/state is not a PullRequestState/, { response: pull({ state: "open" }) }],
  [/state may not be null/, { response: pull({ state: null }) }],
  [/login is missing/, { response: pull({ author: {} }) }],
  [/title was not asked for/, { response: pull({ title: "x" }) }],
]) {
  test(`GraphQL: ${expected.source}`, () => assert.match(checkGraphql(wire({ ...observe, ...change })).problems.join(), expected));
}

test("the command fails on a bad exchange", () => {
  const folder = mkdtempSync(join(tmpdir(), "contract-"));
  writeFileSync(join(folder, "traffic.jsonl"), JSON.stringify(wire({ ...merge, status: 201 })));
  const result = spawnSync(process.execPath, [fileURLToPath(new URL("check.mjs", import.meta.url)), folder]);
  rmSync(folder, { recursive: true });
  assert.equal(result.status, 1);
  assert.match(String(result.stderr), /undocumented status 201/);
});
