import * as z from 'zod';
import { parseBudget, proseBudget } from './amounts.ts';
import { metersSchema } from './budget.ts';
import { checksInSection, checksSaidToPass, metricsInSection } from './contract-checks.ts';
import { pathsInSection, pathsRefusedIn } from './contract-paths.ts';
import { InputError } from './errors.ts';
import { checkSchema } from './evidence.ts';
import { mark, QUOTE, SPAN } from './markup.ts';
import { itemsOf, listedItemsOf, readSections, type Section } from './sections.ts';

export const contractSchema = z.object({
  /** Word for word, as the worker and the verifier get it. */
  text: z.string(),
  title: z.string(),
  /** Written by a writer. */
  trusted: z.boolean(),
  /** The file of the repository that the text came from. */
  file: z.string().optional(),
  checks: z.array(checkSchema.extend({ ifInstalled: z.literal(true).optional() })),
  criteria: z.array(z.string()),
  protect: z.array(z.string()),
  mayChange: z.array(z.string()),
  budget: metersSchema.partial(),
  /** From a non-writer's text. The paths wait for approval, and the limits can only lower the configured ones. */
  proposedMayChange: z.array(z.string()),
  proposedBudget: metersSchema.partial(),
  approvedBy: z.string().optional(),
  /** From Ralph's `prd.json`: its stories in the order of work, and its branch. */
  stories: z.array(z.object({ id: z.string(), title: z.string(), text: z.string(), passes: z.boolean() })).optional(),
  branch: z.string().optional(),
});
export type Contract = z.infer<typeof contractSchema>;

export interface Objective {
  text: string;
  trusted: boolean;
  title?: string;
  file?: string;
  /** A writer's own lines, given with the command that named the text. */
  addition?: string;
}

export function parseContract({ text, trusted, title, file, addition = '' }: Objective): Contract {
  const sections = readSections(mark(text));
  if (sections.length === 0) throw new InputError('The objective is empty. Say what should be true when it is done.');
  const contract: Contract = {
    text: [text, addition].filter(Boolean).join('\n\n'),
    title: title || titleOf(sections),
    trusted,
    ...(file && { file }),
    checks: [],
    criteria: [],
    protect: [],
    mayChange: [],
    budget: {},
    proposedMayChange: [],
    proposedBudget: {},
  };
  readAll(sections, contract);
  if (!trusted)
    Object.assign(contract, {
      proposedMayChange: contract.mayChange,
      proposedBudget: contract.budget,
      mayChange: [],
      budget: {},
    });
  readAll(readSections(mark(addition)), contract);
  return { ...contract, protect: [...new Set(contract.protect)], mayChange: [...new Set(contract.mayChange)] };
}

function readAll(sections: readonly Section[], contract: Contract): void {
  for (const section of sections) {
    try {
      readSection(section, contract);
    } catch (error) {
      // "Lower the retry budget: it is too high" is a sentence, not a faulty limit.
      if (!section.doubtful || /\d/.test(section.body.prose)) throw error;
    }
  }
}

function readSection({ name, body }: Section, contract: Contract): void {
  if (name === 'budget') Object.assign(contract.budget, parseBudget(body.text));
  else contract.budget = { ...proseBudget(body.prose), ...contract.budget };
  if (name !== 'mayChange' && name !== 'context') contract.protect.push(...pathsRefusedIn(body));

  if (name === 'check') contract.checks.push(...checksInSection(body));
  if (name === 'metric') contract.checks.push(...metricsInSection(body));
  if (name === 'mayChange') contract.mayChange.push(...pathsInSection(body));
  if (name === 'outcome') contract.checks.push(...listedItemsOf(body).flatMap(checksSaidToPass));
  if (name !== 'doneWhen' && name !== 'mustNot') return;
  for (const item of itemsOf(body).filter(({ prose }) => !prose.startsWith(QUOTE))) {
    const checks = name === 'doneWhen' ? checksSaidToPass(item) : [];
    const paths = name === 'mustNot' ? pathsInSection(item) : [];
    contract.checks.push(...checks);
    contract.protect.push(...paths);
    if (paths.length === 0 && checks.every((check) => check.ifInstalled)) {
      contract.criteria.push(name === 'mustNot' ? `Must not: ${item.text}` : item.text);
    }
  }
}

function titleOf(sections: Section[]): string {
  const hasWords = new RegExp(`[\\p{L}\\p{N}${SPAN}]`, 'u');
  const section = sections.find(({ name, body }) => name === 'outcome' && hasWords.test(body.prose)) ?? sections[0];
  const [line = ''] = section?.body.text.split('\n') ?? [];
  const [sentence = ''] = line.replace(/^(?:[-*+]|\d+[.)]) +/, '').split(/(?<=[\p{L}\p{N}`)]{2})\.(?: |$)|。/u);
  const characters = [...new Intl.Segmenter().segment(sentence.slice(0, 400).trim())].map(({ segment }) => segment);
  return characters.length > 80 ? `${characters.slice(0, 79).join('').trimEnd()}…` : characters.join('');
}
