import { isRelative, metricText } from '../../goal/contract/check.ts';
import { type Baseline, type CheckResult, describeResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { hasFailed, outputOnOldCode, type Proof } from '../../goal/state/proof/evidence.ts';
import { count } from '../../lib/text/clip.ts';
import { code, fenced, inline, quote } from '../escape.ts';
import { listedGates } from '../witness.ts';
import { type Block, details, list, table, titled } from './layout.ts';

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
  if (!hasWorked)
    return table(
      ['Check', 'Baseline'],
      checks.map((result) => [checkName(result), resultCell(result)]),
    );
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
    hasFailed(proof) && !proof.verdict && '➖ The later gates were not run.',
  ]);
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
      proof.approvedBy ? `Not proven, approved by ${inline(proof.approvedBy)}` : 'Not proven',
      list(
        held.map((gate) => {
          const changed = gate.paths?.slice(0, 10).map((path) => code(path));
          const cause = gate.gate === 'witness' ? ' `require: proof` in `.github/goal.yml` asks for one.' : '';
          return `${gate.title}: ${inline(gate.note, 700)}${cause}${changed?.length ? ` Changed: ${changed.join(', ')}.` : ''}`;
        }),
      ),
      held.length > 0 && proof.changedTests && `The worker's reason:\n\n${quote(proof.changedTests)}`,
      ...[...new Map(held.map((gate) => [gate.detail, gate])).values()].map(({ gate, detail }) => {
        // An assertion that the change contradicts is what the approval is about. An old failure's log is not.
        const isFolded = proof.approvedBy || gate === 'checks';
        return detail && (isFolded ? details('What fails', fenced(detail, 8000)) : fenced(detail, 8000));
      }),
    ),
    proof.granted.length > 0 &&
      titled(
        `Allowed to change by ${stated}`,
        list(
          proof.granted.map((path) => code(path)),
          15,
        ),
      ),
  ];
}

/** Every witness, and how they fail, for a reviewer who wants to see that they fail for the right reason. */
export function oldCodeDetails(proof: Proof): Block {
  const { witnesses = [] } = proof;
  const output = outputOnOldCode(proof);
  const names = list(
    witnesses.map(({ name }) => code(name)),
    30,
  );
  return witnesses.length > 0 && details('What fails on the old code', names, output && fenced(output, 4000));
}

export function fixedTests({ fixed }: Proof): Block {
  const names = list(
    fixed.map((name) => inline(name, 200)),
    50,
  );
  const title = `${count(fixed.length, 'test')} went from red to green`;
  return fixed.length > 8 ? details(`<b>${title}</b>`, names) : titled(title, names);
}

export function criteriaList({ verdict }: Proof): Block {
  const items = verdict?.criteria?.map(
    ({ requirement, evidence }) => `**${inline(requirement) || 'Requirement'}**<br>${inline(evidence, 500)}`,
  );
  return titled('Requirements, as the verifier found them', list(items ?? []));
}
