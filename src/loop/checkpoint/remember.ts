import { awaitsApproval, type Goal } from '../../goal/state/goal.ts';
import { approvalOf } from '../../goal/state/proof/approval.ts';
import { needsApproval } from '../../goal/state/proof/evidence.ts';
import type { Memory } from '../../goal/store/shared/memory.ts';
import { checksGate } from '../../proof/gates/checks/index.ts';
import { leftToCiGate } from '../../proof/gates/left-to-ci/index.ts';
import { namedIn } from '../../proof/remembered.ts';
import type { GoalRun } from '../run.ts';

/** If a message has just approved known failures or tests that are left to CI, that holds for later goals too. */
export async function rememberApproval({ state, memory, secrets, host }: GoalRun, before: Goal): Promise<void> {
  const approval = awaitsApproval(before) ? approvalOf(state.goal) : undefined;
  if (!approval) return;
  const { by, findings } = approval;
  const approved = (before.proof?.gates ?? []).filter(
    (finding) => needsApproval(finding) && findings.some(({ fingerprint }) => fingerprint === finding.fingerprint),
  );
  const evidenceOf = (id: string): unknown => secrets.masked(approved).find(({ gate }) => gate === id)?.evidence;
  const failures = checksGate.schema?.safeParse(evidenceOf(checksGate.id)).data?.knownFailures ?? [];
  const left = leftToCiGate.schema?.safeParse(evidenceOf(leftToCiGate.id)).data?.testsLeftToCi ?? [];
  if (failures.length + left.length === 0) return;

  const add = (earlier: Memory): Memory => ({
    ...earlier,
    knownFailures: joined(
      earlier.knownFailures,
      failures.map((test) => ({ ...test, by })),
    ),
    testsLeftToCi: joined(
      earlier.testsLeftToCi,
      left.map((name) => ({ name, by })),
    ),
  });
  if (!(await memory.update(add)))
    host.emit({ type: 'warning', text: 'The approval could not be stored for later goals, so they will ask again.' });
}

/** Several tests may share a name, so a repeat within `added` is kept. */
function joined<Test extends { name: string }>(earlier: readonly Test[] = [], added: readonly Test[]): Test[] {
  const names = added.map(({ name }) => name);
  const replaced = new Set(namedIn(earlier, names));
  return [...earlier.filter((test) => !replaced.has(test)), ...added];
}
