// Holds one GraphQL exchange to GitHub's schema: the query, its variables, and the shape of the reply.
import { load, read } from "./tools.mjs";

const gql = load("graphql");
const schema = gql.buildSchema(read("@octokit/graphql-schema/schema.graphql"), { assumeValid: true });

const text = (pattern) => (value) => typeof value === "string" && pattern.test(value);
const scalars = {
  Int: Number.isInteger, // GitHub's databaseId passes the 32 bits that the specification allows
  Float: (value) => typeof value === "number",
  Boolean: (value) => typeof value === "boolean",
  BigInt: text(/^\d+$/),
  DateTime: text(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
  GitObjectID: text(/^[0-9a-f]{40}$/),
};

// The fields that `selections` ask of an object of `type`, by their key in the reply.
function collect(query, selections, type, fields = new Map()) {
  for (const selection of selections) {
    const directive = (kind) => gql.getDirectiveValues(kind, selection, query.variables)?.if;
    if (directive(gql.GraphQLIncludeDirective) === false || directive(gql.GraphQLSkipDirective)) continue;
    if (selection.kind === "Field") {
      const key = (selection.alias ?? selection.name).value;
      fields.set(key, [...(fields.get(key) ?? []), selection]);
      continue;
    }
    const fragment = selection.kind === "FragmentSpread" ? query.fragments.get(selection.name.value) : selection;
    const on = fragment.typeCondition ? schema.getType(fragment.typeCondition.name.value) : type;
    if (gql.doTypesOverlap(schema, on, type)) collect(query, fragment.selectionSet.selections, type, fields);
  }
  return fields;
}

function mismatches(query, value, type, selections, at) {
  if (value === undefined) return [`${at} is missing`];
  if (value === null) return gql.isNonNullType(type) ? [`${at} may not be null`] : [];
  type = gql.getNullableType(type);
  const unless = (good) => (good ? [] : [`${at} is not a ${type}: ${JSON.stringify(value).slice(0, 80)}`]);
  if (gql.isListType(type)) {
    return Array.isArray(value) ? value.flatMap((item) => mismatches(query, item, type.ofType, selections, at)) : unless(false);
  }
  if (gql.isEnumType(type)) return unless(type.getValue(value));
  if (gql.isScalarType(type)) return unless((scalars[type.name] ?? text(/^/))(value));
  if (gql.isAbstractType(type)) {
    const candidates = schema.getPossibleTypes(type).filter((each) => (value.__typename ?? each.name) === each.name);
    const results = candidates.map((each) => mismatches(query, value, each, selections, at));
    return results.sort((a, b) => a.length - b.length)[0] ?? unless(false);
  }
  const fields = collect(query, selections, type);
  return [
    ...Object.keys(value).flatMap((key) => (fields.has(key) ? [] : [`${at}.${key} was not asked for`])),
    ...[...fields].flatMap(([key, nodes]) => {
      const field = type.getFields()[nodes[0].name.value] ?? gql.TypeNameMetaFieldDef;
      const below = nodes.flatMap((node) => node.selectionSet?.selections ?? []);
      return mismatches(query, value[key], field.type, below, `${at}.${key}`);
    }),
  ];
}

const parsed = new Map();
function parse(source) {
  if (!parsed.has(source)) {
    const document = gql.parse(source);
    parsed.set(source, { document, errors: gql.validate(schema, document) });
  }
  return parsed.get(source);
}

export function checkGraphql({ request, status, response }) {
  const { query: source, variables: given = {} } = JSON.parse(request);
  const { document, errors } = parse(source);
  const operation = gql.getOperationAST(document);
  const name = `${operation.operation} ${operation.name?.value ?? "(unnamed)"}`;
  const { coerced, errors: refused = [] } = gql.getVariableValues(schema, operation.variableDefinitions, given ?? {});
  const problems = [...errors, ...refused].map((error) => error.message);
  if (problems.length || status !== 200) return { name, problems };

  const reply = JSON.parse(response);
  if (!reply.data) return { name, problems: reply.errors.map((error) => error.message) };
  const fragments = new Map(document.definitions.map((definition) => [definition.name?.value, definition]));
  const root = schema.getRootType(operation.operation);
  return { name, problems: mismatches({ fragments, variables: coerced }, reply.data, root, operation.selectionSet.selections, "data") };
}
