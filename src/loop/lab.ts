import type { Contract } from '../goal/contract.ts';
import type { Baseline, Plan } from '../goal/evidence.ts';
import { measureBaseline } from '../proof/baseline.ts';
import { type Detected, detect } from '../proof/detect.ts';
import { makePlan, setupScript } from '../proof/plan.ts';
import { inFreshRoom, type Lab } from '../proof/trial.ts';
import type { Machine } from './run.ts';

export type LabMachine = Pick<Machine, 'repository' | 'settings' | 'workspace' | 'cancelled'>;

/** A lab that sets checkouts up the way that `commit` needs. */
export async function openLab(
  { repository, settings, workspace }: LabMachine,
  commit: string,
  branch: string,
  signal: AbortSignal,
): Promise<{ lab: Lab; detected: Detected }> {
  const detected = await detect(repository, commit);
  const limits = { seconds: settings['check-minutes'] * 60, signal };
  return {
    detected,
    lab: { workspace: await workspace(), repository, branch, setup: setupScript(settings, detected), limits },
  };
}

/** Runs `setup` and the checks on a commit, with no goal and no model. */
export async function measureCommit(
  machine: LabMachine,
  commit: string,
  branch: string,
  contract?: Contract,
): Promise<{ lab: Lab; plan: Plan; baseline: Baseline }> {
  const { lab, detected } = await openLab(machine, commit, branch, machine.cancelled);
  const measured = await inFreshRoom(lab, commit, (room) =>
    measureBaseline(lab, room, commit, () => makePlan(contract, machine.settings, detected, room)),
  );
  return { lab, ...measured };
}
