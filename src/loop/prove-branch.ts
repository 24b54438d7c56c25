import type { Contract } from '../goal/contract.ts';
import { Halt } from '../goal/errors.ts';
import type { Baseline, Proof } from '../goal/evidence.ts';
import type { Progress } from '../goal/progress.ts';
import { Candidate } from '../proof/candidate.ts';
import { mechanicalGates } from '../proof/gates/index.ts';
import { prove } from '../proof/prove.ts';
import { type LabMachine, measureCommit } from './lab.ts';

export interface Branch {
  base: string;
  commit: string;
  branch: string;
  contract?: Contract;
}

/** The gates that need no model, on any commit against its merge base. */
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
  const requiresWitness = machine.settings.require === 'proof';
  await using candidate = new Candidate({ lab, plan, baseline, commit, requiresWitness });
  return { baseline, proof: await prove(candidate, mechanicalGates) };
}
