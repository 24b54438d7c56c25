import { checkLabel } from '../../goal/contract/check.ts';
import { type CheckResult, describeResult, failedNames, isBlocking, isPassing } from '../../goal/state/checks.ts';
import type { BaselineAttempt } from '../../proof/checks/baseline.ts';
import { NO_NETWORK } from '../../proof/setup/failure.ts';
import { CHECK_PARTS } from '../../recipe/describe.ts';
import type { Findings } from './findings.ts';

export function reportBaseline(findings: Findings, { plan, baseline }: BaselineAttempt, branch: string): void {
  // These sentences carry the lines to add to the workflow.
  const lacking = plan.recipe.leftToCi.filter(({ kind }) => kind === 'tool').map(({ why }) => why);
  for (const note of [...baseline.notes, ...lacking]) findings.say('held', 'Machine', note);
  const failure = baseline.setupFailure;
  if (failure) {
    const text = `${inOneLine(failure.command)} fails on ${branch}. A goal would have to make it work first.`;
    const fix = 'Remove the cause, or set `setup` in `.github/goal.yml` to a script that works.';
    return findings.say('failed', 'Setup', text, { output: failure.output, fix });
  }
  findings.say('passed', 'Setup', baseline.setup ? `${inOneLine(baseline.setup)} works.` : 'none is needed.');
  // A red check is what a goal is for, so it is no fault of the set-up.
  for (const result of baseline.checks) {
    const names = failedNames(result);
    const detail = result.tests?.passed && names.length > 0 ? names.slice(0, 20).join('\n') : result.excerpt;
    findings.say(
      isPassing(result) ? 'passed' : 'held',
      CHECK_PARTS[result.kind ?? 'test'],
      `\`${firstAndLastLine(checkLabel(result))}\` on ${branch}: ${describeResult(result)}.${consequenceOf(result)}`,
      { output: isPassing(result) ? undefined : detail },
    );
  }
}

function inOneLine(script: string): string {
  return `\`${script.replaceAll('\n', '; ')}\``;
}

/** A check's script is cut, since the recipe has shown all of it. */
function firstAndLastLine(script: string): string {
  return script.trim().replace(/\n(?:[\s\S]*\n)?/, ' … ');
}

function consequenceOf(result: CheckResult): string {
  if (isPassing(result)) return '';
  if (result.outcome === 'timed_out') return ' If it only needs longer, raise `check-minutes`.';
  if (!isBlocking(result)) return ' It fails before any change, so a goal does not have to make it pass.';
  return !result.tests?.failed && NO_NETWORK.test(result.excerpt)
    ? ' It seems to need a host that it cannot reach, and would block a goal. Let it reach that host, or set `checks` without it.'
    : ' A goal will have to make it pass, or have its failures approved as known.';
}
