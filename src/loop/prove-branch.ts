import type { Contract } from '../goal/contract.ts';
import { Halt } from '../goal/errors.ts';
import type { Baseline, Proof } from '../goal/evidence.ts';
import type { Progress } from '../goal/progress.ts';
import { prove } from '../proof/prove.ts';
import { type LabMachine, measureCommit } from './lab.ts';

export interface Branch {
  base: string;
  commit: string;
  branch: string;
  contract?: Contract;
}

/** Gates 1 to 5 on any commit against its merge base, with no goal and no model. */
export async function proveBranch(
  machine: LabMachine,
  { base, commit, branch, contract }: Branch,
  emit: (progress: Progress) => void,
): Promise<{ proof: Proof; baseline: Baseline }> {
  const start = await machine.repository.mergeBase(base, commit);
  if (!start) throw new Halt('unsupported_repository', `\`${branch}\` shares no history with its base.`);
  emit({ type: 'step', text: `Taking the baseline at ${start.slice(0, 7)}` });
  const { lab, plan, baseline } = await measureCommit(machine, start, branch, contract);
  emit({ type: 'step', text: `Proving ${commit.slice(0, 7)}` });
  return { baseline, proof: await prove({ lab, plan, baseline, commit }, { trustPeople: false }) };
}
