import * as z from 'zod';
import type { Proof } from '../../../goal/state/proof/evidence.ts';
import { fenced, inline } from '../../../lib/markdown/escape.ts';
import { details, list, titled } from '../../../lib/markdown/layout.ts';
import { count } from '../../../lib/text/clip.ts';
import type { Rendering, StoredFinding } from '../gate.ts';

/** One command of the verifier's, with its output on the old code and on the new. `differs` is of the whole outputs. */
const comparisonSchema = z.object({ command: z.string(), before: z.string(), after: z.string(), differs: z.boolean() });
export type OutputComparison = z.infer<typeof comparisonSchema>;

export const verifierEvidenceSchema = z.object({ comparisons: z.array(comparisonSchema) });
export type VerifierEvidence = z.infer<typeof verifierEvidenceSchema>;

export function renderVerifier({ evidence }: StoredFinding<VerifierEvidence>, { verdict }: Proof): Rendering {
  const comparisons = evidence?.comparisons ?? [];
  const outputs = comparisons
    .slice(0, 8)
    .map(({ command, before, after }) =>
      [fenced(command, 1000), 'Before:', fenced(before, 1000), 'After:', fenced(after, 1000)].join('\n\n'),
    );
  const criteria = (verdict?.criteria ?? []).map(
    (criterion) => `**${inline(criterion.requirement) || 'Requirement'}**<br>${inline(criterion.evidence, 500)}`,
  );
  return {
    shown: [comparisons.length > 0 && describeComparisons(comparisons)],
    section: details('Before and after, as Goalkeeper ran the commands of the verifier', outputs.join('\n\n---\n\n')),
    results: titled('Requirements, as the verifier found them', list(criteria)),
  };
}

function describeComparisons(comparisons: readonly OutputComparison[]): string {
  const differing = comparisons.filter(({ differs }) => differs).length;
  const some = differing === comparisons.length ? 'The output' : `The output of ${differing} of them`;
  return `The verifier ran ${count(comparisons.length, 'command')} on the old code and on the new. ${differing === 0 ? 'No output' : some} differs.`;
}
