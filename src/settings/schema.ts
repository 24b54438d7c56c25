import * as z from 'zod';
import { commandLines } from '../goal/contract/checks.ts';
import { splitPaths } from '../goal/contract/paths.ts';
import { REF_PART } from '../lib/text/branch-name.ts';
import { mcpSchema } from './mcp.ts';
import { jobServicesSchema, networkSchema, SETUP_HOSTS } from './network.ts';

const text = z.string().trim().min(1);
const lowerCased = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value);

/** The words that a setting takes, by its schema, so that an error can suggest the nearest. */
export const CHOICES = new Map<z.ZodType, readonly string[]>([[networkSchema, ['on', 'off', SETUP_HOSTS]]]);

function withChoices<Schema extends z.ZodType>(schema: Schema, words: readonly string[]): Schema {
  const quoted = words.map((word) => `\`${word}\``);
  const described = schema.describe(`${quoted.slice(0, -1).join(', ')} or ${quoted.at(-1)}`);
  CHOICES.set(described, words);
  return described;
}

function choice<const T extends readonly [string, ...string[]]>(values: T): z.ZodType<T[number]> {
  return withChoices(z.preprocess(lowerCased, z.enum(values)), values);
}

/** YAML readers disagree on whether `off` is a word or a boolean. */
const toggle = withChoices(
  z
    .preprocess(lowerCased, z.union([z.boolean(), z.enum(['on', 'off', 'true', 'false'])]))
    .transform((value) => value === true || value === 'on' || value === 'true'),
  ['on', 'off'],
);

/** Inputs are always text, and people write `500k`, `2,000,000` and `$5`. */
function asNumber(value: unknown, unit: RegExp): unknown {
  if (typeof value !== 'string') return value;
  const bare = value.normalize('NFKC').trim().toLowerCase().replace(unit, '');
  const [, digits, suffix] = /^(\d{1,3}(?:[,_]\d{3})+|\d+(?:\.\d+)?)([km]?)$/.exec(bare) ?? [];
  if (digits === undefined || (suffix === '' && /^[1-9]\d*\.000$/.test(digits))) return bare;
  return Number(digits.replace(/[,_]/g, '')) * (suffix === 'k' ? 1e3 : suffix === 'm' ? 1e6 : 1);
}

const wholeNumber = z.int().positive();
const minutes = z
  .preprocess((value) => asNumber(value, / ?m(?:in(?:ute)?s?)?$/), z.number().positive())
  .describe('a number of minutes above zero');

function limit(number: z.ZodType<number>, unit: RegExp): z.ZodType<number | null> {
  return z
    .preprocess((value) => asNumber(value, unit), z.union([number, z.literal('none')]))
    .transform((value) => (value === 'none' ? null : value));
}

const dollars = limit(z.number().positive(), /^\$| ?usd$/g).describe('US dollars above zero, or `none`');

const lines = z.union([text, z.array(text)]).transform((value) => [value].flat());
const list = lines.transform((entries) => entries.flatMap((entry) => entry.split(/\s*[\n,]\s*/).filter(Boolean)));
const paths = lines.transform((entries) => entries.flatMap(splitPaths)).describe('a list of paths or globs');
const isNone = (command: string): boolean => command.toLowerCase() === 'none';
/** An empty list sets nothing, so that a slip cannot turn the tests off. */
const checks = lines
  .transform((entries) => entries.flatMap(commandLines))
  .refine((commands) => commands.length === 1 || !commands.some(isNone))
  .transform((commands) => (commands.length === 0 ? undefined : commands.filter((command) => !isNone(command))));
const TOOL = /^(?<name>\w[\w.-]*)(?:[ @]\s*(?<version>[^\s+].*?))?(?<components>(?:\s+\+[\w.-]+)*)$/;
const tools = lines
  .transform((entries) => entries.flatMap((entry) => entry.split(/\s*\n\s*/)).filter((entry) => !isNone(entry)))
  .pipe(z.array(z.string().max(200).regex(TOOL)))
  .transform((entries) =>
    entries.map((entry) => {
      const { name = '', version, components = '' } = TOOL.exec(entry)?.groups ?? {};
      return { name: name.toLowerCase(), version, components: components.match(/[\w.-]+/g) ?? undefined };
    }),
  );
const variableNames = list
  .pipe(z.array(z.string().regex(/^(?!INPUT_|ACTIONS_)[A-Za-z_]\w*$/)))
  .describe("a list of variable names, other than the action's own");
const size = z
  .string()
  .regex(/^\s*(?=[\d.]*[1-9])\d+(?:\.\d+)?\s*[MGmg][Ii]?[Bb]?\s*$/)
  .transform((value) => Number.parseFloat(value) * 1024 ** (/g/i.test(value) ? 3 : 2));
const rate = z.number().nonnegative();

/** An input is text, so its names and values are read from lines. */
function asFields(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const pairs = value.split('\n').filter((line) => !/^\s*(?:#|$)/.test(line));
  return Object.fromEntries(
    pairs.map((line) => /^\s*([\w-]+)\s*[:=]\s*["']?(.*?)["']?\s*$/.exec(line)?.slice(1) ?? [line, '']),
  );
}

const audience = text.optional();
const federation = z.union([
  z.strictObject({ 'identity-provider-id': text, 'service-account-id': text, audience }),
  z.strictObject({
    'federation-rule-id': text,
    'organization-id': text,
    'service-account-id': text.optional(),
    'workspace-id': text.optional(),
    audience,
  }),
]);

/** Settings that are both inputs of the action and keys of `goal.yml`. Each description is also its error's wording. */
export const sharedShape = {
  model: text.describe('the name of a model'),
  'stronger-model': text.describe('the name of a model'),
  'verifier-model': text.describe('the name of a model'),
  checks: checks.describe('commands, one a line, or only `none`'),
  setup: lines.transform((entries) => entries.join('\n').replaceAll('\r', '')).describe('a shell script, or `none`'),
  'max-turns': limit(wholeNumber, / ?turns?$/).describe('a whole number above zero, or `none`'),
  'max-tokens': limit(wholeNumber, / ?tokens?$/).describe('a whole number above zero, or `none`'),
  'max-minutes': minutes,
  'max-cost': dollars,
  'mutation-minutes': z
    .preprocess((value) => asNumber(value, / ?m(?:in(?:ute)?s?)?$/), z.number().nonnegative())
    .describe('a number of minutes, or 0 for none'),
  transcript: toggle,
  mode: choice(['continuous', 'fresh']),
  'tool-calls': choice(['native', 'text']),
  engine: choice(['builtin', 'codex', 'claude', 'qwen', 'command']),
  'engine-command': text.transform((command) => command.replaceAll('\r', '')).describe('a shell command'),
};

/** The id goes into an HTTP header, so its characters are limited. */
export const workspaceIdSchema = text.regex(/^[\w-]{1,100}$/).describe('the id of a workspace, such as `wrkspc_01AbC`');

export const KEY_INPUTS = ['api-key', 'stronger-api-key', 'verifier-api-key'];
export const SCRIPT_INPUTS = ['setup', 'checks', 'engine-command'] as const;

/** The settings of `shape`, and each again for the stronger model and for the verifier. */
function forEachModel<Shape extends Record<string, z.ZodType>>(
  shape: Shape,
): { [Key in keyof Shape & string as `${'' | 'stronger-' | 'verifier-'}${Key}`]: Shape[Key] } {
  const named = ['', 'stronger-', 'verifier-'].flatMap((prefix) =>
    Object.entries(shape).map(([key, schema]) => [prefix + key, schema]),
  );
  return Object.fromEntries(named);
}

export const inputsSchema = z
  .object({
    ...sharedShape,
    ...forEachModel({
      'base-url': z.url({ protocol: /^https?$/ }).describe('an http or https URL'),
      api: choice(['auto', 'responses', 'chat', 'messages']),
      oidc: z
        .preprocess(asFields, federation)
        .describe(
          'lines of `name: value`, with `identity-provider-id` and `service-account-id` for OpenAI, or `federation-rule-id` and `organization-id` for Anthropic',
        ),
      'workspace-id': workspaceIdSchema,
    }),
    sandbox: toggle,
    'review-only': toggle,
    'job-services': jobServicesSchema,
  })
  .partial();

export const fileSchema = z
  .strictObject({
    ...sharedShape,
    tools: tools.describe(
      'a list of tools, each with an optional version and components, such as `node 22` or `rust stable +clippy`',
    ),
    variables: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/), z.union([z.string(), z.number(), z.boolean()]).transform(String))
      .describe('lines of `NAME: value`'),
    lints: checks.describe('commands, one a line'),
    services: lines
      .transform((entries) => entries.map((entry) => entry.replaceAll('\r', '')))
      .describe('a list of commands, or `none`'),
    protect: paths,
    'may-change': paths,
    require: choice(['checks', 'proof']),
    command: text.regex(/^\/[\w-]+$/).describe('a slash and one word, such as `/goal`'),
    label: text.describe('the name of a label'),
    'branch-prefix': text.regex(REF_PART).describe('the start of a branch name, such as `goal/`'),
    base: text.regex(REF_PART).describe('the name of a branch'),
    'sign-off': toggle,
    'sign-commits': toggle,
    mcp: mcpSchema,
    'allowed-bots': list.describe('a list of bot logins'),
    comments: choice(['turns', 'card']),
    network: networkSchema,
    'setup-env': variableNames,
    'command-limits': z
      .strictObject({
        memory: size,
        disk: size,
        processes: z.preprocess((value) => asNumber(value, /$/), wholeNumber.min(10)),
      })
      .partial()
      .describe('`memory` and `disk` as sizes such as `4 GB`, and `processes` as a number from 10 up'),
    env: variableNames,
    'daily-cost': dollars,
    'monthly-cost': dollars,
    'check-minutes': minutes,
    'relay-minutes': minutes,
    ...forEachModel({
      'reasoning-effort': choice(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']),
      'context-window': z
        .preprocess((value) => asNumber(value, / ?tokens$/), wholeNumber.min(2048))
        .describe('a number of tokens, at least 2048'),
    }),
    prices: z
      .record(
        text,
        z.strictObject({ input: rate, output: rate, cached: rate.optional(), 'cache-write': rate.optional() }),
      )
      .describe(
        'for each model, US dollars per million tokens: `input`, `output`, and optionally `cached`, `cache-write`',
      ),
    'state-refs': text
      .regex(REF_PART)
      .regex(/^refs\/(?!tags\/|pull\/|heads\/$).+\/$/)
      .describe('a ref prefix that ends in a slash, such as `refs/goals/`'),
  })
  .partial();

export type Inputs = z.output<typeof inputsSchema>;
export type FileSettings = z.output<typeof fileSchema>;

export const defaults = {
  model: 'gpt-6.2-sol',
  'base-url': 'https://api.openai.com/v1',
  api: 'auto' as NonNullable<Inputs['api']>,
  sandbox: true,
  transcript: true,
  mode: 'continuous' as NonNullable<Inputs['mode']>,
  'tool-calls': 'native' as NonNullable<Inputs['tool-calls']>,
  engine: 'builtin' as NonNullable<Inputs['engine']>,
  'max-turns': 20 as number | null,
  'max-tokens': 2_000_000 as number | null,
  'max-minutes': 120,
  'mutation-minutes': 5,
  'max-cost': 10 as number | null,
  protect: [] as string[],
  'may-change': [] as string[],
  require: 'checks' as NonNullable<FileSettings['require']>,
  command: '/goal',
  label: 'goal',
  'branch-prefix': 'goal/',
  'sign-off': false,
  'allowed-bots': [] as string[],
  comments: 'turns' as NonNullable<FileSettings['comments']>,
  network: [SETUP_HOSTS] as boolean | string[],
  'setup-env': [] as string[],
  env: [] as string[],
  'check-minutes': 30,
  'relay-minutes': 330,
  'state-refs': 'refs/goals/',
};
