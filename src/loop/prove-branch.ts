import type { Baseline } from '../goal/state/checks.ts';
import type { Goal } from '../goal/state/goal.ts';
import { approvalOf } from '../goal/state/proof/approval.ts';
import { isKnownFailures, type Proof } from '../goal/state/proof/evidence.ts';
import { type VerifierFinding, withReviewed } from '../goal/state/proof/findings.ts';
import { lastRound } from '../goal/state/rounds.ts';
import type { RunEvent } from '../goal/state/run-events.ts';
import { Halt } from '../lib/errors/errors.ts';
import type { Change } from '../proof/candidate.ts';
import { failsOnlyAsBefore } from '../proof/checks/known-failures.ts';
import { planForChange } from '../proof/gates/checks/path-filters.ts';
import { mechanicalGates } from '../proof/gates/index.ts';
import { prove } from '../proof/prove.ts';
import { failsOnlyAsApproved, forgetPassingTests } from '../proof/remembered.ts';
import { roundStart } from './baseline/accepted.ts';
import { type CheckRuntime, measureCommit } from './check-runner.ts';
import { taskOf } from './modes/index.ts';
import type { Base } from './recipe/sources.ts';
import type { Runtime } from './run.ts';

interface Branch {
  base: Base;
  commit: string;
  branch: string;
  /** The goal that works on the branch, whose contract and approval count. */
  goal?: Goal;
  /** What a review has reproduced, which must be gone. */
  reviewed?: VerifierFinding[];
}

/** The gates that need no model, on any commit against its merge base. On a goal's branch, they judge its latest round. */
export async function proveBranch(
  runtime: CheckRuntime & Pick<Runtime, 'memory'>,
  { base, commit, branch, goal, reviewed = [] }: Branch,
  emit: (event: RunEvent) => void,
): Promise<{ proof: Proof; baseline: Baseline }> {
  const { repository, settings, memory } = runtime;
  const fork = await repository.mergeBase(base.tip, commit);
  if (!fork) throw new Halt('unsupported_repository', `\`${branch}\` shares no history with its base.`);
  const start = goal?.accepted ? await roundStart(runtime, { goal, task: taskOf(goal) }, fork) : fork;
  const onStep = (text: string): void => emit({ type: 'step', text });
  onStep(`Checking the original code at ${start.slice(0, 7)}`);
  const { checkRunner, plan, baseline } = await measureCommit(
    runtime,
    { commit: start, base, branch, contract: goal?.contract },
    { onStep },
  );
  const remembered = await memory.read();
  await forgetPassingTests(memory, checkRunner, baseline);
  onStep(`Proving ${commit.slice(0, 7)}`);
  const approval = goal && approvalOf(goal);
  const change: Change = {
    base: start,
    head: commit,
    intent: goal?.contract.text ?? '',
    trust: goal ? 'worker' : 'writer',
    // What people pushed after the goal's work is theirs to decide.
    pull: goal?.adopted && goal.work.head === commit ? { adopted: goal.adopted, fork } : undefined,
    approval,
    findings: goal?.findings ? withReviewed(goal.findings, reviewed) : reviewed,
  };
  const proof = await prove(change, mechanicalGates, {
    checkRunner,
    plan: { ...(await planForChange(repository, plan, fork, commit)), changedBefore: goal?.work.plan?.changedBefore },
    baseline,
    tolerates: approval?.findings.some(isKnownFailures)
      ? failsOnlyAsBefore
      : (before, results) => failsOnlyAsApproved(remembered, before, results),
    remembered,
    onStep,
    metMetrics: goal && lastRound(goal)?.metrics,
    requiresWitness: settings.require === 'proof',
    mutationSeconds: settings['mutation-minutes'] * 60,
  });
  return { baseline, proof };
}
