import type { Goal } from '../../goal/state/goal.ts';
import { Halt } from '../../lib/errors/errors.ts';
import type { GitHub, Rule } from './api/github.ts';

type Pattern = NonNullable<Extract<Rule, { type: 'branch_name_pattern' }>['parameters']>;

const VERBS = { starts_with: 'start with', ends_with: 'end with', contains: 'contain', regex: 'match' };

function demandOf({ negate, operator, pattern }: Pattern): string {
  return `must ${negate ? 'not ' : ''}${VERBS[operator]} \`${pattern}\``;
}

function breaks(name: string, { negate = false, operator, pattern }: Pattern): boolean {
  const plain = RegExp.escape(pattern);
  const source = { starts_with: `^${plain}`, ends_with: `${plain}$`, contains: plain, regex: pattern }[operator];
  try {
    return new RegExp(source, 'u').test(name) === negate;
  } catch {
    // GitHub's dialect has more than JavaScript's, so such a pattern is left for the push to try.
    return false;
  }
}

/** Throws a `Halt` if one of the branch's rules would keep the token from creating it. */
export async function requireCreatable(github: GitHub, { branch }: Goal, rules: readonly Rule[]): Promise<void> {
  for (const rule of rules) {
    const pattern = rule.type === 'branch_name_pattern' ? rule.parameters : undefined;
    const forbids = pattern ? breaks(branch, pattern) : rule.type === 'creation';
    if (!forbids || (await github.mayBypass(rule))) continue;
    throw new Halt(
      'invalid_settings',
      `A ruleset does not allow the branch \`${branch}\`${pattern ? `: its name ${demandOf(pattern)}` : ''}.`,
      undefined,
      'Set a `branch-prefix` that it allows in `.github/goal.yml`. Then `/goal clear`, and set the goal again.',
    );
  }
}

/** A sentence for each thing that the rules ask of a commit's message. */
export function messageRules(rules: readonly Rule[]): string[] {
  const patterns = rules.flatMap((rule) => (rule.type === 'commit_message_pattern' && rule.parameters) || []);
  return [...new Set(patterns.map((pattern) => `Every commit message ${demandOf(pattern)}, or GitHub refuses it.`))];
}
