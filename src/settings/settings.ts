import { loadAll, YAMLException } from 'js-yaml';
import type * as z from 'zod';
import type { Caps } from '../goal/budget/caps.ts';
import { InputError } from '../lib/errors/errors.ts';
import { clip } from '../lib/text/clip.ts';
import { nearest } from '../lib/text/nearest.ts';
import { isMapping } from './mcp.ts';
import { CHOICES, defaults, type FileSettings, fileSchema, type Inputs, inputsSchema, KEY_INPUTS } from './schema.ts';

export const SETTINGS_FILE = '.github/goal.yml';

export type Settings = FileSettings &
  Inputs &
  typeof defaults & {
    /** A limit on cost was written down, so it must be enforced or refused. */
    costIsExplicit: boolean;
    turnsAreExplicit: boolean;
  };

/** Inputs outrank the file. */
export function resolveSettings(inputs: Record<string, string>, file = '', source = 'the workflow'): Settings {
  const stated = {
    ...validate(fileSchema, readYaml(file), SETTINGS_FILE),
    ...validate(inputsSchema, inputs, source),
  };
  if (stated.engine === 'command' && !stated['engine-command'])
    throw new InputError('`engine: command` needs `engine-command`.');
  if (stated['engine-command'] && !stated.engine) throw new InputError('`engine-command` needs `engine: command`.');
  if (Array.isArray(stated.network) && stated.sandbox === false)
    throw new InputError('Only the sandbox can hold commands to the hosts in `network`, and it is off.');
  const twice = stated['setup-env']?.find((name) => stated.env?.includes(name));
  if (twice)
    throw new InputError(`\`${twice}\` is in both \`env\` and \`setup-env\`. In \`env\`, every command sees it.`);
  const anthropic = [
    stated.engine === 'claude' && '`engine: claude`',
    stated.api === 'messages' && !stated['base-url'] && '`api: messages`',
    stated.oidc && 'federation-rule-id' in stated.oidc && '`oidc` for Anthropic',
  ].find(Boolean);
  if (anthropic && !stated.model)
    throw new InputError(`${anthropic} needs a \`model\`, since the default is an OpenAI model.`);
  return {
    ...defaults,
    ...((anthropic || /^claude-/i.test(stated.model ?? '')) && { 'base-url': 'https://api.anthropic.com/v1' }),
    // Only the sandbox can close the network.
    ...(stated.sandbox === false && { network: true }),
    ...stated,
    costIsExplicit: [stated['max-cost'], stated['daily-cost'], stated['monthly-cost']].some(
      (cost) => typeof cost === 'number',
    ),
    turnsAreExplicit: stated['max-turns'] !== undefined,
  };
}

export function capsOf(settings: Settings): Caps {
  return { daily: settings['daily-cost'] ?? undefined, monthly: settings['monthly-cost'] ?? undefined };
}

/** Reads the keys that say whether an event is meant for Goalkeeper from a file that has faults. */
export function salvageSettings(file = ''): Settings {
  const salvaged = ['command', 'label'].flatMap((key) => new RegExp(`^${key}:.*`, 'im').exec(file)?.[0] ?? []);
  try {
    return resolveSettings({}, salvaged.join('\n'));
  } catch {
    return resolveSettings({});
  }
}

function readYaml(source: string): Record<string, unknown> {
  // Text that is copied from a web page has no-break spaces, which neither YAML nor a shell takes for spaces.
  const text = source.replace(/[\u00a0\u202f]/g, ' ');
  let documents: unknown[];
  try {
    documents = loadAll(text, { maxAliases: 20, maxDepth: 10 }).filter((document) => document !== null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const place = error.mark ? `, line ${error.mark.line + 1}` : '';
    throw new InputError(`\`${SETTINGS_FILE}\`${place}: ${error.reason}.`, { cause: error });
  }
  const [document = {}] = documents;
  if (documents.length > 1 || !isMapping(document)) {
    throw new InputError(`\`${SETTINGS_FILE}\` must be one list of \`key: value\` lines.`);
  }
  const entries = Object.entries(document).map(([key, value]): [string, unknown] => [key.toLowerCase(), value]);
  const twice = entries.find(([key], index) => entries.findIndex(([other]) => other === key) !== index);
  if (twice) throw new InputError(`\`${SETTINGS_FILE}\` sets \`${twice[0]}\` twice.`);
  // A key with nothing after it is a list whose entries were commented out.
  return Object.fromEntries(entries.filter(([key, value]) => value !== null || !(key in fileSchema.shape)));
}

function validate<Schema extends z.ZodObject>(
  schema: Schema,
  values: Record<string, unknown>,
  source: string,
): z.output<Schema> {
  const result = schema.safeParse(values);
  if (result.success) return result.data;
  const faults = result.error.issues.flatMap((issue) => {
    if (issue.code === 'custom' && issue.params?.isWorded) return [issue.message];
    const key = issue.path[0]?.toString();
    if (key === undefined) return 'keys' in issue ? issue.keys.map((unknown) => unknownKey(unknown, schema)) : [];
    return [badValue(key, values[key], (schema.shape[key] as z.ZodOptional<z.ZodType>).unwrap())];
  });
  const place = source === SETTINGS_FILE ? `\`${source}\`` : source;
  throw new InputError(`In ${place}: ${[...new Set(faults)].slice(0, 10).join(' ')}`);
}

function unknownKey(key: string, schema: z.ZodObject): string {
  if (key in inputsSchema.shape || KEY_INPUTS.includes(key))
    return `\`${key}\` can only be set as an input in the workflow.`;
  return `\`${clip(key, 60)}\` is not a setting. Did you mean \`${nearest(clip(key, 60), Object.keys(schema.shape))}\`?`;
}

function badValue(key: string, value: unknown, schema: z.ZodType): string {
  const expected = schema.description;
  if (typeof value === 'object' || key.endsWith('oidc')) return `\`${key}\` must be ${expected}.`;
  const shown = clip(typeof value === 'string' ? value : JSON.stringify(value), 60);
  const choices = CHOICES.get(schema);
  const hint = choices ? ` Did you mean \`${nearest(shown, choices)}\`?` : '';
  return `\`${key}\` must be ${expected}, not \`${shown}\`.${hint}`;
}
