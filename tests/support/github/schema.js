import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';

const source = new URL('../../../node_modules/@octokit/openapi/generated/api.github.com.json', import.meta.url);
const description = JSON.parse(readFileSync(source, 'utf8'));
const ajv = new Ajv({ strict: false, validateFormats: false });
const validators = new Map();

const resolve = (node) =>
  node.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((parent, key) => parent[key], description)
    : node;

/** GitHub's published operations with the given ids. */
export function operationsNamed(ids) {
  return Object.entries(description.paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, operation]) => ids.includes(operation.operationId))
      .map(([method, operation]) => ({
        ...operation,
        method: method.toUpperCase(),
        pattern: new RegExp(
          `^${path.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${name === 'path' ? '.+' : '[^/]+'})`)}$`,
        ),
      })),
  );
}

/** OpenAPI allows `nullable` beside `oneOf`, and Ajv does not. */
const asJsonSchema = (schema) =>
  schema && JSON.parse(JSON.stringify(schema, (_, node) => (node?.oneOf ? { oneOf: node.oneOf } : node)));

/** How a request departs from GitHub's description of its operation. */
export function violations(operation, query, body) {
  const parameters = (operation.parameters ?? []).map(resolve).map(({ name }) => name);
  const faults = Object.keys(query)
    .filter((name) => !parameters.includes(name))
    .map((name) => `unknown parameter ${name}`);
  const schema = asJsonSchema(operation.requestBody?.content['application/json'].schema);
  if (!schema) return faults;
  if (!validators.has(operation.operationId)) {
    validators.set(
      operation.operationId,
      ajv.compile(schema.properties ? { additionalProperties: false, ...schema } : schema),
    );
  }
  const validate = validators.get(operation.operationId);
  return validate(body) ? faults : [...faults, ajv.errorsText(validate.errors)];
}
