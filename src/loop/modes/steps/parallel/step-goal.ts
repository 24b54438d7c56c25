import { type Amounts, noAmounts } from '../../../../goal/budget/limits.ts';
import { type Check, isRelative } from '../../../../goal/contract/check.ts';
import type { Contract } from '../../../../goal/contract/contract.ts';
import { abridge } from '../../../../goal/state/checks.ts';
import { awaitsApproval, type Goal } from '../../../../goal/state/goal.ts';
import { newGoal } from '../../../../goal/state/new-goal.ts';
import type { Step } from '../../../../goal/state/steps.ts';
import { transition } from '../../../../goal/state/transition.ts';
import { startedWork } from '../../../../goal/state/work.ts';
import { clip } from '../../../../lib/text/clip.ts';
import { goalIdOf, stepsOf, titleOf } from '../progress.ts';
import { limitsWith } from './allowance.ts';

const SCOPE =
  'That is one step of the larger goal below, and other workers do the other steps at the same time. Complete means that this one step is met, within the rules of the whole. Change only what it needs. A check may stay red for another step, but nothing that passes may break.';

/** A relative target is for the whole change to reach, and not for one step. */
function withoutRelative<Some extends Check>(checks: readonly Some[]): Some[] {
  return checks.filter((check) => !isRelative(check));
}

function contractOf(goal: Goal, step: Step): Contract {
  const { contract } = goal;
  const others = stepsOf(goal)
    .filter(({ id }) => id !== step.id)
    .map(
      ({ id, objective, state }) =>
        `- ${id}${state === 'merged' ? ' (done)' : ''}: ${clip(objective.replace(/\s+/g, ' '), 120)}`,
    );
  const parts = [
    step.objective,
    SCOPE,
    `## The whole goal\n${contract.text}`,
    others.length > 0 && `## The other steps\n${others.join('\n')}`,
  ];
  return {
    ...contract,
    objectives: undefined,
    stories: undefined,
    parallel: undefined,
    branch: undefined,
    base: undefined,
    text: parts.filter(Boolean).join('\n\n'),
    title: titleOf(step, 80),
    checks: withoutRelative(contract.checks),
    budget: {},
    proposedMayChange: [],
  };
}

/** A step starts from the goal's head, with the goal's plan and baseline, so that it derives nothing again. */
export function newStepGoal(goal: Goal, step: Step, branch: string, allowance: Amounts, at: string): Goal {
  const { head, plan, baseline } = startedWork(goal);
  const id = goalIdOf(goal, step);
  const placement = { id, base: goal.branch, branch, limits: limitsWith(noAmounts, allowance) };
  const order = { contract: contractOf(goal, step), background: goal.background, placement, reuseBranch: false };
  const own = {
    plan: { ...plan, checks: withoutRelative(plan.checks) },
    baseline: { ...baseline, checks: withoutRelative(baseline.checks) },
  };
  return {
    ...newGoal({ key: id, at, author: goal.requester }, { kind: 'set', ...order }),
    parent: { id: goal.id, key: goal.steps?.key ?? '', base: goal.base, jobs: goal.contract.parallel },
    // If the step's job dies before its first push, this names the model that its allowance is charged to.
    conditions: goal.conditions,
    images: goal.images,
    approvedDependencies: goal.approvedDependencies,
    work: { kind: 'started', head, pushed: false, conflicts: [], ...own },
    checks: own.baseline.checks.map(abridge),
    forkPoint: head,
  };
}

/** A step that has stopped, with a new allowance. */
export function restartStep(stopped: Goal, allowance: Amounts): Goal {
  const active = isStepAccepted(stopped)
    ? transition(stopped, { type: 'reopen', byPerson: true })
    : transition(stopped, { type: 'resume', grant: {} });
  return { ...active, limits: limitsWith(stopped.spent, allowance) };
}

/** A step that needs approval counts, since approval is asked for once, with the proof of the whole. */
export function isStepAccepted(stepGoal: Goal): boolean {
  return stepGoal.status === 'complete' || (stepGoal.stop?.reason === 'needs_approval' && awaitsApproval(stepGoal));
}
