import { checkLabel } from '../../goal/contract/check.ts';
import { readNoTest } from '../../goal/state/checks.ts';
import { type Proof } from '../../goal/state/proof/evidence.ts';
import { describeMutation, describeSurvivor } from '../../goal/state/proof/mutation.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { count } from '../../lib/text/clip.ts';
import { code, fenced, inline } from '../escape.ts';
import { type Block, details, list } from './layout.ts';

const SURVIVORS_IN_VIEW = 5;

/** What the mutants and the verifier's comparisons add to the checks. */
export function furtherEvidence({ mutation, comparisons = [] }: Proof): Block {
  const differing = comparisons.filter(({ differs }) => differs).length;
  return list([
    mutation && mutation.caught > 0 && inline(describeMutation({ ...mutation, discarded: 0, untried: 0 })),
    comparisons.length > 0 &&
      `The verifier ran ${count(comparisons.length, 'command')} on the old code and on the new. ${differing === 0 ? 'No output' : differing === comparisons.length ? 'The output' : `The output of ${differing} of them`} differs.`,
  ]);
}

/** What a reviewer still has to look at. */
export function gaps(proof: Proof, recipe: Recipe | undefined): Block[] {
  const { mutation, witnesses, checks, gates } = proof;
  const survivors = (mutation?.survivors ?? []).map((survivor) => inline(describeSurvivor(survivor), 400));
  const notMutated = gates.find(({ gate }) => gate === 'mutation')?.note;
  const wasTried = mutation !== undefined && mutation.caught + survivors.length > 0;
  const left = recipe?.leftToCi.length ?? 0;
  const hasTests = checks.some(({ tests }) => tests?.passed);
  return [
    list([
      witnesses?.length === 0 && 'That the change works: nothing fails without it.',
      ...survivors.slice(0, SURVIVORS_IN_VIEW).map((survivor) => `The tests did not notice ${survivor}`),
      wasTried && mutation.untried > 0 && `${count(mutation.untried, 'mutant')} had no time to be tried.`,
      !wasTried && notMutated && `Whether the tests would notice a wrong version of the change. ${inline(notMutated)}`,
      ...checks
        .filter(({ advisory }) => advisory)
        .map((result) => `${code(checkLabel(result))} fails, as it did at the baseline.`),
      ...(hasTests ? [] : checks.filter(readNoTest)).map(
        (result) => `No test was read from ${code(checkLabel(result))}.`,
      ),
      ...checks
        .filter(({ flaky }) => flaky)
        .map((result) => `Flaky, passing on a second try: ${code(checkLabel(result))}.`),
      left > 0 && `${count(left, 'step')} of CI did not run here.`,
    ]),
    survivors.length > SURVIVORS_IN_VIEW &&
      details(
        `${count(survivors.length - SURVIVORS_IN_VIEW, 'more edit')} that the tests did not notice`,
        list(survivors.slice(SURVIVORS_IN_VIEW), 60),
      ),
  ];
}

export function comparisonDetails({ comparisons = [] }: Proof): Block {
  return details(
    'Before and after, as Goalkeeper ran the commands of the verifier',
    ...comparisons
      .slice(0, 8)
      .flatMap(({ command, before, after }) => [
        fenced(command, 1000),
        'Before:',
        fenced(before, 1000),
        'After:',
        fenced(after, 1000),
        '---',
      ])
      .slice(0, -1),
  );
}
