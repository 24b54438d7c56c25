import { checkLabel, isRelative, metricText } from '../../goal/contract/check.ts';
import {
  type Baseline,
  type CheckResult,
  describeResult,
  isPassing,
  readNoTest,
  resultFor,
} from '../../goal/state/checks.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { type GateResult, hasFailed, isKnownFailures, type Proof } from '../../goal/state/proof/evidence.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { code, fenced, inline, quote } from '../../lib/markdown/escape.ts';
import { type Block, details, list, table, titled } from '../../lib/markdown/layout.ts';
import { count } from '../../lib/text/clip.ts';
import { renderAll, renderFinding } from '../../proof/gates/words.ts';
import { listedGates } from '../status.ts';

export function resultCell(result: CheckResult | undefined): string {
  if (!result) return '';
  // One run of a relative metric says nothing of its target.
  const passed = isRelative(result) ? '📏' : '✅';
  return `${isPassing(result) ? passed : result.advisory ? '⚠️' : '❌'} ${inline(describeResult(result))}`;
}

export function checkName({ command, metric }: CheckResult): string {
  return code(command) + (metric ? ` ${inline(metricText(metric))}` : '');
}

export function checksTable(baseline: Baseline | undefined, checks: readonly CheckResult[], hasWorked: boolean): Block {
  if (!hasWorked) {
    const rows = checks.map((result) => [checkName(result), resultCell(result)]);
    return table(['Check', 'Before any change'], rows);
  }
  const rows = checks.map((result) => [
    checkName(result),
    resultCell(resultFor(baseline?.checks ?? [], result)),
    resultCell(result),
  ]);
  return table(['Check', 'Before', 'Now'], rows);
}

export function gateList(proof: Proof): Block {
  const { approvedBy } = proof;
  const icons = { passed: '✅', failed: '❌', held: approvedBy ? '⚠️' : '✋', skipped: '➖' };
  return list([
    ...listedGates(proof).map((gate) => {
      const approval = gate.outcome === 'held' && approvedBy ? ` Not proven; approved by ${inline(approvedBy)}.` : '';
      return `${icons[gate.outcome]} **${gate.title}:** ${inline(gate.note, 700)}${approval}`;
    }),
    hasFailed(proof) && !proof.verdict && '➖ Nothing more was checked after that failure.',
  ]);
}

export function foldedDetail(finding: GateResult, proof: Proof): Block {
  const { detailTitle = 'What fails' } = renderFinding(finding, proof);
  return finding.detail && details(detailTitle, fenced(finding.detail, 8000));
}

/** What was not proven, with the old assertions that fail and who let it through. */
export function exceptions({ proof, contract, requester }: Goal): Block[] {
  if (!proof) return [];
  const held = proof.gates.filter(({ outcome }) => outcome === 'held');
  const stated =
    contract.mayChange.length > 0
      ? `\`May change:\`, from ${inline(contract.approvedBy ?? requester.login)}`
      : '`may-change` in `.github/goal.yml`';
  return [
    titled(
      proof.approvedBy ? `Not proven, approved by ${inline(proof.approvedBy)}` : 'What needs approval',
      list(
        held.map((gate) => {
          const changed = gate.paths?.slice(0, 10).map((path) => code(path));
          const { cause } = renderFinding(gate, proof);
          return [
            // A note lists what is to be approved and counts the rest, so it must not be cut.
            `${gate.title}: ${inline(gate.note, 6000)}`,
            cause,
            changed?.length && `Changed: ${changed.join(', ')}.`,
          ]
            .filter(Boolean)
            .join(' ');
        }),
      ),
      held.length > 0 && proof.changedTests && `The worker's reason:\n\n${quote(proof.changedTests)}`,
      ...[...new Map(held.map((gate) => [gate.detail, gate])).values()].map((gate) => {
        const { detail } = gate;
        // An assertion that the change contradicts is what the approval is about. An old failure's log is not.
        const isFolded = proof.approvedBy || isKnownFailures(gate);
        return isFolded ? foldedDetail(gate, proof) : detail && fenced(detail, 8000);
      }),
    ),
    titled(`Allowed to change by ${stated}`, ...renderAll(proof, 'allowed')),
  ];
}

/** What a reviewer still has to look at. */
export function gaps(proof: Proof, recipe: Recipe | undefined): Block[] {
  const { checks } = proof;
  const left = recipe?.leftToCi.length ?? 0;
  const hasTests = checks.some(({ tests }) => tests?.passed);
  return [
    list([
      ...renderAll(proof, 'gaps').flat(),
      ...checks
        .filter(({ advisory }) => advisory)
        .map((result) => `${code(checkLabel(result))} fails, as it did before the change.`),
      ...(hasTests ? [] : checks.filter(readNoTest)).map(
        (result) => `No test was read from ${code(checkLabel(result))}.`,
      ),
      ...checks
        .filter(({ flaky }) => flaky)
        .map((result) => `Flaky, passing on a second try: ${code(checkLabel(result))}.`),
      left > 0 && `${count(left, 'step')} of CI did not run here.`,
    ]),
    ...renderAll(proof, 'moreGaps'),
  ];
}
