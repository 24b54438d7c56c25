import { Halt } from '../errors/errors.ts';
import type { Goal } from '../goal/goal.ts';
import { approvalOf } from '../goal/proof/approval.ts';
import type { Baseline, Proof } from '../goal/proof/evidence.ts';
import type { RunEvent } from '../goal/run-events.ts';
import { Candidate, cleanRoomTrial } from '../proof/candidate.ts';
import { failsOnlyAsBefore } from '../proof/checks/known-failures.ts';
import { mechanicalGates } from '../proof/gates/index.ts';
import { prove } from '../proof/prove.ts';
import { Trials } from '../proof/trials/trials.ts';
import type { Base } from './baseline/recipe.ts';
import { type CheckRuntime, measureCommit } from './check-runner.ts';

export interface Branch {
  base: Base;
  commit: string;
  branch: string;
  /** The goal that works on the branch, whose contract and approval count. */
  goal?: Goal;
}

/** The gates that need no model, on any commit against its merge base. */
export async function proveBranch(
  runtime: CheckRuntime,
  { base, commit, branch, goal }: Branch,
  emit: (event: RunEvent) => void,
): Promise<{ proof: Proof; baseline: Baseline }> {
  const start = await runtime.repository.mergeBase(base.tip, commit);
  if (!start) throw new Halt('unsupported_repository', `\`${branch}\` shares no history with its base.`);
  emit({ type: 'step', text: `Taking the baseline at ${start.slice(0, 7)}` });
  const { checkRunner, plan, baseline } = await measureCommit(runtime, {
    commit: start,
    base,
    branch,
    contract: goal?.contract,
  });
  emit({ type: 'step', text: `Proving ${commit.slice(0, 7)}` });
  const requiresWitness = runtime.settings.require === 'proof';
  const mutationSeconds = runtime.settings['mutation-minutes'] * 60;
  await using trials = new Trials(checkRunner, baseline.commit, commit);
  const approval = goal && approvalOf(goal);
  const hasKnownFailures = approval?.findings.some(({ gate }) => gate === 'checks');
  const measured = hasKnownFailures ? (await trials.run(cleanRoomTrial(commit, plan))).checks : [];
  const candidate = new Candidate({
    ...{ checkRunner, trials, plan, baseline, commit, requiresWitness, mutationSeconds, approval },
    ...(measured.length > 0 && failsOnlyAsBefore(baseline, measured) && { measured, toleratesFailures: true }),
    trustsPeople: goal !== undefined,
  });
  return { baseline, proof: await prove(candidate, mechanicalGates) };
}
