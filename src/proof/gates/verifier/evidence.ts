import * as z from 'zod';
import type { Review } from '../../../agents/verifier/verdict.ts';
import { picturesSchema } from '../../../goal/state/images/pictures.ts';
import type { Proof } from '../../../goal/state/proof/evidence.ts';
import { type Difference, differenceSchema } from '../../../goal/state/proof/findings.ts';
import { code, fenced, inline } from '../../../lib/markdown/escape.ts';
import { type Block, details, list, table, titled } from '../../../lib/markdown/layout.ts';
import { clip, clipMiddle, count } from '../../../lib/text/clip.ts';
import type { Rendering, StoredFinding } from '../gate.ts';
import { type Comparison, failsAlike, outputsOf, splitInput } from './comparison.ts';

const MOST_DIFFERENCES = 6;
const LONGEST_CELL = 120;

/** One command of the verifier's, with its output on the old code and on the new. `differs` is of the whole outputs. */
const comparisonSchema = z.object({
  command: z.string(),
  before: z.string(),
  after: z.string(),
  differs: z.boolean(),
  /** How many lines both sides printed alike, if the command passed on both. */
  same: z.number().optional(),
  failsAlike: z.boolean().optional(),
});

export const verifierEvidenceSchema = z.object({
  comparisons: z.array(comparisonSchema),
  differences: z.array(differenceSchema).optional(),
  /** Changed code was accepted with no comparison that worked. */
  isUntried: z.boolean().optional(),
  pictures: picturesSchema.optional(),
  /** A list, to show, of the files whose diff was shortened or left out of the verifier's brief. */
  cutFiles: z.string().optional(),
});
export type VerifierEvidence = z.infer<typeof verifierEvidenceSchema>;

export function evidenceOf(review: Review, comparisons: readonly Comparison[]): VerifierEvidence {
  const picked = review.differences ?? firstChangedRows(comparisons);
  const differences = picked.flatMap((row) => differenceAt(row, comparisons) ?? []);
  return {
    comparisons: comparisons.map((comparison) => ({
      ...outputsOf(comparison),
      command: clipMiddle(comparison.command, 4000),
      differs: comparison.differences.length > 0,
      failsAlike: failsAlike(comparison) || undefined,
      same: [comparison.old, comparison.now].every(({ outcome }) => outcome === 'passed') ? comparison.same : undefined,
    })),
    differences: differences.toSorted((a, b) => Number(a.isAsked) - Number(b.isAsked)).slice(0, MOST_DIFFERENCES),
    isUntried: review.isUntried,
  };
}

type Row = { comparison: number; row: number; input?: string; asked?: boolean };

/** What is shown if the verifier picks no rows. A line on one side only, such as an exit code, has no before and after. */
function firstChangedRows(comparisons: readonly Comparison[]): Row[] {
  const rows = comparisons.flatMap(({ differences }, index) =>
    differences.flatMap(({ before, after }, at) => (before && after ? { comparison: index + 1, row: at + 1 } : [])),
  );
  return rows.slice(0, 3);
}

function differenceAt({ comparison, row, input, asked }: Row, all: readonly Comparison[]): Difference | undefined {
  const pair = all[comparison - 1]?.differences[row - 1];
  if (!pair) return undefined;
  const { input: named = input ?? `comparison ${comparison}`, before, after } = splitInput(pair);
  const fit = (text: string): string => clip(text, LONGEST_CELL);
  return { input: fit(named), before: fit(before), after: fit(after), isAsked: asked };
}

export function renderVerifier({ evidence }: StoredFinding<VerifierEvidence>, { verdict }: Proof): Rendering {
  const { comparisons = [], differences = [], isUntried } = evidence ?? {};
  const tried = comparisons.filter((comparison) => !comparison.failsAlike);
  const each = Math.min(2500, Math.floor(8000 / comparisons.length));
  const outputs = comparisons.map(({ command, before, after, differs }, index) =>
    [
      `Comparison ${index + 1}:`,
      fenced(command, each),
      ...(differs ? ['Before:', fenced(before, each), 'After:'] : ['Before and after:']),
      fenced(after, each),
    ].join('\n\n'),
  );
  const criteria = (verdict?.criteria ?? []).map(
    (criterion) => `**${inline(criterion.requirement) || 'Requirement'}**<br>${inline(criterion.evidence, 500)}`,
  );
  return {
    differences: differenceTable(differences),
    pictures: evidence?.pictures,
    differenceLines: differences.map(describeDifference),
    caution: isUntried
      ? 'Nobody tried to break this change: the verifier accepted it without running the old code against the new.'
      : undefined,
    shown: [tried.length > 0 && describeComparisons(tried)],
    gaps: [evidence?.cutFiles && inline(describeCut(evidence.cutFiles), 1200)],
    section: details('Before and after, as Goalkeeper ran the commands of the verifier', outputs.join('\n\n---\n\n')),
    results: titled('Requirements, as the verifier found them', list(criteria)),
    repeatsChecks: true,
  };
}

export function describeCut(files: string): string {
  return `The diff was too long to give the model whole, so it may not have read all of the change to ${files}.`;
}

export function differenceTable(differences: readonly Difference[]): Block {
  const rows = differences.map(({ input, before, after, isAsked }) => [
    ...[input, before, after].map((text) => (text.trim() ? code(text, LONGEST_CELL) : 'nothing')),
    isAsked === undefined ? 'Not judged' : isAsked ? 'Yes' : '**No**',
  ]);
  return titled('What behaves differently', table(['Input', 'Before', 'After', 'Asked for'], rows));
}

export function describeDifference({ input, before, after, isAsked }: Difference): string {
  return `${input}: was ${before || 'nothing'}, is now ${after || 'nothing'}${isAsked === false ? ' (not asked for)' : ''}`;
}

function describeComparisons(comparisons: VerifierEvidence['comparisons']): string {
  const differing = comparisons.filter(({ differs }) => differs).length;
  const same = comparisons.reduce((sum, comparison) => sum + (comparison.same ?? 0), 0);
  const some = differing === comparisons.length ? 'The output' : `The output of ${differing} of them`;
  const alike = same > 0 ? ` Both sides printed the same on ${count(same, 'line')}.` : '';
  return `The verifier ran ${count(comparisons.length, 'command')} on the old code and on the new. ${differing === 0 ? 'No output' : some} differs.${alike}`;
}
