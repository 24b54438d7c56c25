import type { Contract } from '../goal/contract.ts';
import { Halt } from '../goal/errors.ts';
import type { Baseline, Proof } from '../goal/evidence.ts';
import type { Progress } from '../goal/progress.ts';
import { measureBaseline } from '../proof/baseline.ts';
import { detect } from '../proof/detect.ts';
import { makePlan, setupScript } from '../proof/plan.ts';
import { prove } from '../proof/prove.ts';
import { inFreshRoom, type Lab } from '../proof/trial.ts';
import type { Machine } from './run.ts';

export interface Branch {
  base: string;
  commit: string;
  branch: string;
  contract?: Contract;
}

/** Gates 1 to 5 on any commit against its merge base, with no goal and no model. */
export async function proveBranch(
  machine: Pick<Machine, 'repository' | 'settings' | 'workspace' | 'cancelled'>,
  { base, commit, branch, contract }: Branch,
  emit: (progress: Progress) => void,
): Promise<{ proof: Proof; baseline: Baseline }> {
  const { repository, settings, cancelled } = machine;
  const start = await repository.mergeBase(base, commit);
  if (!start) throw new Halt('unsupported_repository', `\`${branch}\` shares no history with its base.`);
  const detected = await detect(repository, start);
  const limits = { seconds: settings['check-minutes'] * 60, signal: cancelled };
  const lab: Lab = {
    workspace: await machine.workspace(),
    repository,
    branch,
    setup: setupScript(settings, detected),
    limits,
  };

  emit({ type: 'step', text: `Taking the baseline at ${start.slice(0, 7)}` });
  const { plan, baseline } = await inFreshRoom(lab, start, (room) =>
    measureBaseline(lab, room, start, () => makePlan(contract, settings, detected, room)),
  );
  emit({ type: 'step', text: `Proving ${commit.slice(0, 7)}` });
  return { baseline, proof: await prove({ lab, plan, baseline, commit }, { trustPeople: false }) };
}
