import type { Repository } from '../../../git/repository.ts';
import type { Check } from '../../../goal/contract/check.ts';
import type { CheckPlan } from '../../../goal/state/checks.ts';
import { listSome } from '../../../lib/text/clip.ts';
import { selectsAny } from '../../../recipe/ci/filters.ts';
import type { ProofOptions } from '../../candidate.ts';

/** The checks that CI would run on a pull request from `fork` to `tree`. The others are under `skipped`. */
export async function planForChange(
  repository: Repository,
  plan: CheckPlan,
  fork: string,
  tree: string,
): Promise<ProofOptions['plan']> {
  if (!plan.checks.some(({ pathFilters }) => pathFilters)) return plan;
  const changed = (await repository.changes(fork, tree)).map(({ path }) => path);
  const isDue = ({ pathFilters }: Check): boolean =>
    pathFilters?.some((patterns) => selectsAny(patterns, changed)) ?? true;
  return { ...plan, checks: plan.checks.filter(isDue), skipped: plan.checks.filter((check) => !isDue(check)) };
}

export function describeSkipped(commands: readonly string[]): string {
  return `Skipped as in CI, since no changed file matches the workflow's \`paths:\`: ${listSome(commands)}.`;
}
