import * as z from 'zod';
import { clip } from '../lib/text/clip.ts';
import { nearest } from '../lib/text/nearest.ts';

export const MOST_SERVERS = 20;

/** YAML reads a port or a switch as a number or a boolean. */
const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const text = z.string().trim().min(1);
const TYPES = ['stdio', 'http', 'streamable-http', 'sse'] as const;

/** Copilot writes `local` for `stdio`. */
function asType(value: unknown): unknown {
  return typeof value === 'string' ? value.toLowerCase().replace(/^local$/, 'stdio') : value;
}

const serverShape = {
  type: z.preprocess(asType, z.enum(TYPES)).describe('`stdio`, `http` or `sse`'),
  command: text.describe('the name of a program'),
  args: z.array(word).describe('a list of words'),
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), word).describe('variables by name'),
  cwd: text.describe('a folder'),
  url: text.describe('an http or https URL'),
  headers: z.record(z.string().regex(/^[\w-]+$/), word).describe('headers by name'),
  tools: z.array(text).describe('a list of the tools that the worker may use'),
  disabled: z.boolean().describe('`true` or `false`'),
};
export const serverSchema = z.object(serverShape).partial();
export type ServerEntry = z.output<typeof serverSchema>;

const serversSchema = z.record(z.string(), serverSchema.strict());

/** What is wrong with a server's entry, in words that follow its name. */
export function faultOfServer(entry: unknown): string | undefined {
  const { data, error } = serverSchema.safeParse(entry);
  const key = error?.issues[0]?.path[0] as keyof typeof serverShape | undefined;
  if (key) return `needs \`${key}\` to be ${serverShape[key].description}`;
  if (!data || Boolean(data.command) === Boolean(data.url)) return 'needs either a `command` or a `url`';
  if (data.type && (data.type === 'stdio') !== Boolean(data.command))
    return `is of the type \`${data.type}\`, which needs a \`${data.command ? 'url' : 'command'}\``;
  if (JSON.stringify(data).includes('${{'))
    return "has a `${{ … }}`, which only a workflow expands. Write `${NAME}`, and set that variable in the step's `env`";
  return undefined;
}

/** Other programs add their own keys to `.mcp.json`. In `goal.yml`, an unknown key can only be a slip. */
function unknownKeyOf(entry: unknown): string | undefined {
  const known = Object.keys(serverShape);
  const key = isMapping(entry) && Object.keys(entry).find((name) => !known.includes(name));
  if (!key) return undefined;
  return `has the unknown key \`${clip(key, 60)}\`, which is nearest to \`${nearest(clip(key, 60), known)}\``;
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A whole `.mcp.json` may be pasted in, too. */
function checkedServers(value: unknown, context: z.RefinementCtx): unknown {
  if (!isMapping(value)) return value;
  const servers = isMapping(value.mcpServers) ? value.mcpServers : value;
  const refuse = (message: string): void => context.addIssue({ code: 'custom', message, params: { isWorded: true } });
  if (Object.keys(servers).length > MOST_SERVERS) refuse(`\`mcp\` may name ${MOST_SERVERS} servers at most.`);
  for (const [name, entry] of Object.entries(servers)) {
    const fault = unknownKeyOf(entry) ?? faultOfServer(entry);
    if (fault) refuse(`The MCP server \`${clip(name, 60)}\` ${fault}.`);
  }
  return servers;
}

const pathSchema = text
  .regex(/^(?![/~]|(?:.*\/)?\.\.\/).+\.[Jj][Ss][Oo][Nn][Cc]?$/)
  .transform((path) => path.replace(/^\.\//, ''));

export const mcpSchema = z
  .preprocess(checkedServers, z.union([pathSchema, serversSchema, z.object({ mcpServers: serversSchema })]))
  .transform((value) => value as string | Record<string, ServerEntry>)
  .describe('the path of a JSON file in the repository, such as `.mcp.json`, or servers by name, as in that file');
