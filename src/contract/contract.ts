import * as z from 'zod';
import { amountsSchema } from '../budget/limits.ts';
import { InputError } from '../errors/errors.ts';
import { withoutImageLabels } from '../text/attachments.ts';
import { mark, QUOTE, SPAN } from '../text/markdown.ts';
import { takeBase } from './base.ts';
import { checkSchema, isOpenEnded } from './check.ts';
import { checksInList, checksInSection, checksSaidToPass } from './checks.ts';
import { limitClauses, limitSentences } from './limits/clauses.ts';
import { namedLimits } from './limits/names.ts';
import { takeParallel } from './limits/parallel.ts';
import { budgetInSection, stopConditions } from './limits/sections.ts';
import { metricsInSection, refuseTwoOpenEnded } from './metrics.ts';
import { pathsInSection, pathsRefusedIn } from './paths.ts';
import { itemsOf, readSections, type Section } from './sections.ts';

export const contractSchema = z.object({
  /** Word for word, as the worker and the verifier get it. */
  text: z.string(),
  /** The parts of `text`, once more has been added to a finished goal. */
  objectives: z.array(z.string()).optional(),
  title: z.string(),
  /** Written by a writer. */
  trusted: z.boolean(),
  /** The file of the repository that the text came from. */
  file: z.string().optional(),
  checks: z.array(checkSchema.extend({ ifInstalled: z.literal(true).optional() })),
  criteria: z.array(z.string()),
  /** When the work should end as blocked. */
  stopIf: z.array(z.string()).optional(),
  protect: z.array(z.string()),
  mayChange: z.array(z.string()),
  budget: amountsSchema.partial(),
  /** From a non-writer's text. The paths wait for approval, and the limits can only lower the configured ones. */
  proposedMayChange: z.array(z.string()),
  proposedBudget: amountsSchema.partial(),
  approvedBy: z.string().optional(),
  /** The branch that `Base:` names. A non-writer's is only shown. */
  base: z.string().optional(),
  proposedBase: z.string().optional(),
  /** From a followed plan: its stories in the order of work, and its branch. */
  stories: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        text: z.string(),
        passes: z.boolean(),
        section: z.number().optional(),
      }),
    )
    .optional(),
  branch: z.string().optional(),
  /** How many jobs may work on its steps at once. */
  parallel: z.number().optional(),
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
  const [own, writers] = [takeBase(mark(text)), takeBase(mark(addition))];
  const base = writers.base ?? (trusted ? own.base : undefined);
  const [ownJobs, writersJobs] = [takeParallel(own.rest), takeParallel(writers.rest)];
  const parallel = writersJobs.parallel ?? ownJobs.parallel;
  const sections = readSections(ownJobs.rest);
  const aims = sections.filter(({ name }) => name !== 'stopIf');
  if (aims.length === 0) throw new InputError('The objective is empty. Say what should be true when it is done.');
  const contract: Contract = {
    text: [text, addition].filter(Boolean).join('\n\n'),
    title: title || titleOf(aims),
    trusted,
    ...(file && { file }),
    ...(base ? { base } : own.base && { proposedBase: own.base }),
    ...(parallel && { parallel }),
    checks: [],
    criteria: [],
    protect: [],
    mayChange: [],
    budget: {},
    proposedMayChange: [],
    proposedBudget: {},
  };
  for (const section of sections) readSection(section, contract);
  if (!trusted)
    Object.assign(contract, {
      proposedMayChange: contract.mayChange,
      proposedBudget: contract.budget,
      mayChange: [],
      budget: {},
    });
  const added: Contract = { ...contract, budget: {} };
  for (const section of readSections(writersJobs.rest)) readSection(section, added);
  // The writer's own limits outrank those of the text, however each is spelt.
  Object.assign(contract, added, { budget: { ...contract.budget, ...added.budget } });
  refuseTwoOpenEnded(contract.checks);
  if (parallel && contract.checks.some(isOpenEnded))
    throw new InputError(
      'A goal that asks for the lowest or the highest judges one turn at a time. Take out `Parallel:`, or give the metric a percentage.',
    );
  return { ...contract, protect: [...new Set(contract.protect)], mayChange: [...new Set(contract.mayChange)] };
}

function readSection(section: Section, contract: Contract): void {
  const { name } = section;
  if (name === 'budget') Object.assign(contract.budget, budgetInSection(section.body));
  const { amounts, body } = name === 'budget' ? { amounts: {}, body: section.body } : namedLimits(section);
  const stop = name === 'stopIf' ? stopConditions(body) : undefined;
  const clauses = name === 'budget' ? {} : { ...limitSentences(section), ...limitClauses({ ...section, body }) };
  contract.budget = { ...clauses, ...stop?.amounts, ...amounts, ...contract.budget };
  for (const condition of stop?.conditions ?? []) {
    contract.stopIf ??= [];
    contract.stopIf.push(condition);
  }
  if (name !== 'mayChange' && name !== 'context' && !stop) contract.protect.push(...pathsRefusedIn(body));

  if (name === 'check' || name === 'validation') contract.checks.push(...checksInSection(body, name === 'check'));
  if (name === 'metric') contract.checks.push(...metricsInSection(body));
  if (name === 'mayChange') contract.mayChange.push(...pathsInSection(body));
  if (name === 'outcome') contract.checks.push(...checksInList(body, section.isAboutProduct));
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
  const withoutLimits = section?.name === 'outcome' ? namedLimits(section).body.text : '';
  const [line = ''] = withoutImageLabels(withoutLimits || section?.body.text || '').split('\n');
  const [sentence = ''] = line.replace(/^(?:[-*+]|\d+[.)]) +/, '').split(/(?<=[\p{L}\p{N}`)]{2})\.(?: |$)|。/u);
  const characters = [...new Intl.Segmenter().segment(sentence.slice(0, 400).trim())].map(({ segment }) => segment);
  return characters.length > 80 ? `${characters.slice(0, 79).join('').trimEnd()}…` : characters.join('');
}
