import * as z from 'zod';
import { InputError } from '../../lib/errors/errors.ts';
import { withoutImageLabels } from '../../lib/text/attachments.ts';
import { mark, SPAN } from '../../lib/text/markdown.ts';
import { amountsSchema } from '../budget/limits.ts';
import { checkSchema, isOpenEnded } from './check.ts';
import { checksInList, checksInSection, checksSaidToPass } from './checks.ts';
import { takeBase, takeParallel } from './directives.ts';
import { namedLimits } from './limits/names.ts';
import { takeLimits } from './limits/stated.ts';
import { metricsInSection, refuseTwoOpenEnded } from './metrics.ts';
import { opensPaths, pathsInSection } from './paths.ts';
import { ownItemsOf, readSections, type Section } from './sections.ts';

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
  /** Paths from a non-writer's text, which wait for approval. */
  proposedMayChange: z.array(z.string()),
  approvedBy: z.string().optional(),
  /** The branch that `Base:` names. */
  base: z.string().optional(),
  /** From a followed plan: its stories in the order of work, and its branch. */
  stories: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        text: z.string(),
        passes: z.boolean(),
        section: z.number().optional(),
        /** The ids of the stories that this one depends on, if the file says. */
        after: z.array(z.string()).optional(),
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

/** In text that is not `trusted`, a limit, a base and a number of jobs are prose: a report may say them of its program. */
export function parseContract({ text, trusted, title, file, addition = '' }: Objective): Contract {
  const own = takeBase(mark(text), trusted);
  const writers = takeBase(mark(addition));
  const base = writers.base ?? own.base;
  const ownJobs = takeParallel(own.rest, trusted);
  const writersJobs = takeParallel(writers.rest);
  const parallel = writersJobs.parallel ?? ownJobs.parallel;
  const sections = readSections(ownJobs.rest);
  const aims = sections.filter(({ name }) => name !== 'stopIf');
  if (aims.length === 0) throw new InputError('The objective is empty. Say what should be true when it is done.');
  const contract: Contract = {
    text: [text, addition].filter(Boolean).join('\n\n'),
    title: title || titleOf(aims, trusted),
    trusted,
    ...(file && { file }),
    ...(base && { base }),
    ...(parallel && { parallel }),
    checks: [],
    criteria: [],
    protect: [],
    mayChange: [],
    budget: { ...(trusted && takeLimits(ownJobs.rest).amounts), ...takeLimits(writersJobs.rest).amounts },
    proposedMayChange: [],
  };
  for (const section of sections) readSection(section, contract, trusted);
  for (const section of readSections(writersJobs.rest)) readSection(section, contract, true);
  refuseTwoOpenEnded(contract.checks);
  if (parallel && contract.checks.some(isOpenEnded))
    throw new InputError(
      'A goal that asks for the lowest or the highest judges one turn at a time. Take out `Parallel:`, or give the metric a percentage.',
    );
  return { ...contract, protect: [...new Set(contract.protect)], mayChange: [...new Set(contract.mayChange)] };
}

function readSection(section: Section, contract: Contract, trusted: boolean): void {
  const { name } = section;
  const body = trusted && name !== 'budget' ? namedLimits(section).body : section.body;
  const conditions = name === 'stopIf' ? ownItemsOf(body).map(({ text }) => text) : [];
  if (conditions.length > 0) contract.stopIf = [...(contract.stopIf ?? []), ...conditions];
  if (name === 'check' || name === 'validation') contract.checks.push(...checksInSection(body, name === 'check'));
  if (name === 'metric') contract.checks.push(...metricsInSection(body));
  if (name === 'protect') contract.protect.push(...pathsInSection(body));
  if (name === 'mayChange') contract[trusted ? 'mayChange' : 'proposedMayChange'].push(...pathsInSection(body));
  if (name === 'outcome') contract.checks.push(...checksInList(body, section.isAboutProduct));
  if (name !== 'doneWhen' && name !== 'mustNot') return;
  for (const item of ownItemsOf(body)) {
    const checks = name === 'doneWhen' ? checksSaidToPass(item) : [];
    const paths = name === 'mustNot' ? pathsInSection(item) : [];
    contract.checks.push(...checks);
    contract.protect.push(...paths);
    if (paths.length === 0 && !opensPaths(item) && checks.every((check) => check.ifInstalled)) {
      contract.criteria.push(name === 'mustNot' ? `Must not: ${item.text}` : item.text);
    }
  }
}

function titleOf(sections: Section[], trusted: boolean): string {
  const hasWords = new RegExp(`[\\p{L}\\p{N}${SPAN}]`, 'u');
  const section = sections.find(({ name, body }) => name === 'outcome' && hasWords.test(body.prose)) ?? sections[0];
  const withoutLimits = trusted && section?.name === 'outcome' ? namedLimits(section).body.text : '';
  return titleFrom(withoutLimits || section?.body.text || '');
}

/** The first sentence of `text`, in at most 80 characters. */
export function titleFrom(text: string): string {
  const [line = ''] = withoutImageLabels(text).split('\n');
  const [sentence = ''] = line.replace(/^(?:[-*+]|\d+[.)]) +/, '').split(/(?<=[\p{L}\p{N}`)]{2})\.(?: |$)|。/u);
  if (sentence.length <= 80) return sentence.trim();
  const characters = [...new Intl.Segmenter().segment(sentence.slice(0, 400).trim())].map(({ segment }) => segment);
  return characters.length > 80 ? `${characters.slice(0, 79).join('').trimEnd()}…` : characters.join('');
}

export type Story = NonNullable<Contract['stories']>[number];
