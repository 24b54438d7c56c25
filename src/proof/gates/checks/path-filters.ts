import type { Repository } from '../../../git/repository.ts';
import type { Check } from '../../../goal/contract/check.ts';
import type { CheckPlan } from '../../../goal/state/checks.ts';
import { listSome } from '../../../lib/text/clip.ts';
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

/** Whether a workflow's `paths:` selects one of the files. The last pattern that matches a file decides. */
export function selectsAny(patterns: readonly string[], files: readonly string[]): boolean {
  try {
    const rules = patterns.map((pattern) => ({ selects: !pattern.startsWith('!'), regExp: toRegExp(pattern) }));
    return files.some((file) => rules.findLast(({ regExp }) => regExp.test(file))?.selects);
  } catch {
    // A pattern that cannot be read must not skip a check.
    return true;
  }
}

const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '?', '+': '+' };

/** GitHub's patterns are no usual globs: `?` and `+` repeat the character before them, and `**.js` crosses folders. */
function toRegExp(pattern: string): RegExp {
  const source = pattern
    .replace(/^!/, '')
    .replace(
      /(?<=^|\/)\*\*\/|\*\*|(\[[\w-]+\])|\\?(\W)/g,
      (token, range?: string, sign?: string) => WILDCARDS[token] ?? range ?? `\\${sign}`,
    );
  return new RegExp(`^${source}$`, 's');
}

export function describeSkipped(commands: readonly string[]): string {
  return `Skipped as in CI, since no changed file matches the workflow's \`paths:\`: ${listSome(commands)}.`;
}
