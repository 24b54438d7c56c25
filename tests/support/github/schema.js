import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';

const source = new URL('../../../node_modules/@octokit/openapi/generated/api.github.com.json', import.meta.url);
const ajv = new Ajv({ strict: false, validateFormats: false });
const validators = new Map();

function readOperations(ids) {
  const description = JSON.parse(readFileSync(source, 'utf8'));
  const nameOf = ({ $ref, name }) => name ?? description.components.parameters[$ref.split('/').at(-1)].name;
  return Object.entries(description.paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, operation]) => ids.includes(operation.operationId))
      .map(([method, { operationId, parameters = [], requestBody }]) => ({
        path,
        operationId,
        requestBody,
        method: method.toUpperCase(),
        parameters: parameters.map(nameOf),
      })),
  );
}

/** GitHub's published operations with the given ids. The whole description is so large that a run reads it only once. */
export function operationsNamed(ids) {
  const kept = process.env.TEST_FOLDER && join(process.env.TEST_FOLDER, 'operations.json');
  const operations = kept && existsSync(kept) ? JSON.parse(readFileSync(kept, 'utf8')) : readOperations(ids);
  if (kept && !existsSync(kept)) {
    writeFileSync(`${kept}.${process.pid}`, JSON.stringify(operations));
    renameSync(`${kept}.${process.pid}`, kept);
  }
  const group = (_, name) => `(?<${name}>${name === 'path' ? '.+' : '[^/]+'})`;
  return operations.map((operation) => ({
    ...operation,
    pattern: new RegExp(`^${operation.path.replaceAll('.', '[.]').replace(/\{(\w+)\}/g, group)}$`),
  }));
}

/** OpenAPI allows `nullable` beside `oneOf`, and Ajv does not. */
const asJsonSchema = (schema) =>
  schema && JSON.parse(JSON.stringify(schema, (_, node) => (node?.oneOf ? { oneOf: node.oneOf } : node)));

/** How a request departs from GitHub's description of its operation. */
export function violations(operation, query, body) {
  const faults = Object.keys(query)
    .filter((name) => !operation.parameters.includes(name))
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
