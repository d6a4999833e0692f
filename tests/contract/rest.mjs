// Holds one REST exchange to GitHub's OpenAPI description.
import { load, read } from "./tools.mjs";

const spec = JSON.parse(read("@octokit/openapi/generated/api.github.com.json"));
const ajv = new (load("ajv"))({ strict: false, validateSchema: false, logger: false, inlineRefs: false });
load("ajv-formats")(ajv);

const follow = (node) => (node?.$ref ? follow(node.$ref.split("/").slice(1).reduce((at, key) => at[key], spec)) : node);

// OpenAPI's `nullable` is not JSON Schema. Shared schemas are compiled once, on first use.
const added = new Set();
function convert(node) {
  if (Array.isArray(node)) return node.map(convert);
  if (node === null || typeof node !== "object") return node;
  if (typeof node.$ref === "string") {
    const name = node.$ref.split("/").pop();
    if (!added.has(name) && added.add(name)) ajv.addSchema(convert(follow(node)), name);
    return { $ref: name };
  }
  const { nullable, example, examples, discriminator, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, convert(value)]));
  return nullable === true ? { anyOf: [{ type: "null" }, schema] } : schema;
}

const validators = new Map();
function mismatches(schema, value, what) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(convert(schema)));
  const validate = validators.get(schema);
  return validate(value) ? [] : [`${what}: ${ajv.errorsText(validate.errors.filter((e) => e.params.type !== "null"))}`];
}

const variants = (schema) => [schema, ...(schema.oneOf ?? schema.anyOf ?? schema.allOf ?? []).map(follow).flatMap(variants)];

// The description allows any extra key, and GitHub ignores it: so a misspelt `sha` would unpin a merge.
function unknownKeys(schemas, value, at) {
  const all = schemas.map(follow).flatMap(variants);
  if (Array.isArray(value)) return value.flatMap((item) => unknownKeys(all.flatMap((s) => s.items ?? []), item, at));
  if (value === null || typeof value !== "object" || all.some((s) => s.additionalProperties)) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    const known = all.flatMap((s) => s.properties?.[key] ?? []);
    return known.length ? unknownKeys(known, item, `${at}${key}.`) : [`unknown request key ${at}${key}`];
  });
}

// Where several fit a path, the one with the most fixed text wins.
const operations = Object.entries(spec.paths)
  .flatMap(([template, methods]) =>
    Object.entries(methods).map(([method, operation]) => {
      const parameters = (operation.parameters ?? []).map(follow);
      const pattern = template.replace(/\{(.+?)\}/g, (_, name) => {
        const parameter = parameters.find((each) => each.name === name);
        return parameter?.["x-multi-segment"] ? ".+" : parameter?.schema?.type === "integer" ? "\\d+" : "[^/]+";
      });
      const fixed = template.replace(/\{.+?\}/g, "").length;
      return { ...operation, parameters, fixed, method: method.toUpperCase(), template, pattern: new RegExp(`^${pattern}$`) };
    }),
  )
  .sort((a, b) => b.fixed - a.fixed);

function queryProblems(operation, query) {
  return [...query].flatMap(([name, text]) => {
    const schema = follow(operation.parameters.find((each) => each.in === "query" && each.name === name)?.schema);
    if (!schema) return [`unknown query parameter ${name}`];
    const value = schema.type === "integer" ? Number(text) : schema.type === "boolean" ? text === "true" : text;
    return mismatches(schema, value, `query parameter ${name}`);
  });
}

function requestProblems(operation, text) {
  const body = follow(operation.requestBody);
  if (!text) return body?.required ? ["the request needs a body"] : [];
  if (!body) return ["the request takes no body"];
  const { schema } = body.content["application/json"];
  return [...mismatches(schema, JSON.parse(text), "request"), ...unknownKeys([schema], JSON.parse(text), "")];
}

// Any route can refuse a token or hide a repository, and logs expire, though the description seldom says so.
const anywhere = [401, 403, 404, 410, 422];

function responseProblems(operation, status, text) {
  const response = follow(operation.responses[status]);
  if (!response) return anywhere.includes(status) ? [] : [`undocumented status ${status}`];
  const schema = response.content?.["application/json"]?.schema;
  return schema ? mismatches(schema, JSON.parse(text), `response ${status}`) : [];
}

export function checkRest({ method, target, request, status, response }) {
  const [path, query] = target.split("?");
  const operation = operations.find((each) => each.method === method && each.pattern.test(path));
  if (!operation) return { name: `${method} ${path}`, problems: ["no such operation"] };
  return {
    name: `${method} ${operation.template}`,
    problems: [
      ...queryProblems(operation, new URLSearchParams(query)),
      ...requestProblems(operation, request),
      ...responseProblems(operation, status, response),
    ],
  };
}
