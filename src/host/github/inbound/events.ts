import { hasLentBudget } from '../../../goal/budget/limits.ts';
import { parseCommand } from '../../../goal/contract/command.ts';
import { isGoalId } from '../../../goal/state/goal-id.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { drive, NOTHING, type Outcome } from '../../../loop/drive.ts';
import { stepHost } from '../../../loop/modes/steps/parallel/step-host.ts';
import { isStepId } from '../../../loop/modes/steps/progress.ts';
import type { Runtime } from '../../../loop/run.ts';
import { repairEntry } from '../automation/ci.ts';
import { decideOnPull, reviewHead, subjectOf } from '../automation/pull-objective.ts';
import { decideObjective } from '../automation/standing.ts';
import { conflictEntry, hasLostRunner, roomEntry, sweep } from '../automation/sweep.ts';
import type { HostContext } from '../context.ts';
import { GitHubHost } from '../github-host.ts';
import { driveGoal } from './drive-goal.ts';
import { Inbox } from './inbox.ts';
import { goalOfPull, goalOfThread, isOpenToUs } from './ownership.ts';
import { type CiRun, isSameLabel, type Trigger, threadOf } from './trigger.ts';

/** Handles what an event asks for besides its commands. */
export async function handleEvent(context: HostContext, runtime: Runtime, trigger: Trigger): Promise<Outcome> {
  switch (trigger.kind) {
    case 'comment':
    case 'label':
    case 'queue':
      return NOTHING;
    case 'review':
      return trigger.review
        ? handleEvent(context, runtime, { kind: 'activity', thread: threadOf(trigger.issue) })
        : NOTHING;
    case 'sweep':
      await sweep(context, runtime);
      return NOTHING;
    case 'carry_on':
      return continueGoal(context, runtime, trigger.goal);
    case 'ci':
      return repairCi(context, runtime, trigger.run);
    case 'activity': {
      if (trigger.label !== undefined && !isSameLabel(trigger.label, context.settings.label)) return NOTHING;
      const { id, goal } = await goalOfThread(context, runtime.store, trigger.thread);
      return goal && goal.status !== 'cleared' ? driveGoal(context, runtime, id) : { goal, worked: false };
    }
    case 'objective': {
      const subject = await subjectOf(context, trigger);
      if (!subject) return NOTHING;
      const { pull } = subject;
      const command = parseCommand(trigger.text, false, pull !== undefined);
      if (command.kind === 'review') {
        if (pull) return reviewHead(context, runtime, pull, { words: command.text, author: trigger.sender });
        context.emit({ type: 'step', text: 'Nothing to review: this event concerns no pull request.' });
        return NOTHING;
      }
      const { id, goal, entry, holdsAt } = pull
        ? await decideOnPull(context, runtime, trigger, pull)
        : await decideObjective(context, runtime, trigger);
      const outcome = goal || entry ? await driveGoal(context, runtime, id, entry) : NOTHING;
      return holdsAt ? { ...NOTHING, holds: { id, commit: holdsAt } } : outcome;
    }
  }
}

async function continueGoal(context: HostContext, runtime: Runtime, named: string): Promise<Outcome> {
  const id = named.replace(/^#/, '').toLowerCase();
  const goal = isGoalId(id) ? (await runtime.store.load(id))?.goal : undefined;
  // A job may leave its queue after its step was done by another and removed.
  if (!goal && isStepId(id)) return NOTHING;
  if (!goal) throw new InputError(`No goal has the id \`${named}\`.`);
  if (goal.parent) return workOnStep(context, runtime, id, goal.parent.id);
  const pull =
    goal.status === 'complete' && goal.work.pushed ? await context.github.pulls.find(goal.branch) : undefined;
  const entry = (await roomEntry(runtime, goal)) ?? (await conflictEntry(context, runtime, goal, pull));
  return driveGoal(context, runtime, id, entry, true);
}

/** A step's ending is not the goal's, so it sets no outputs. If the whole goal's run has died, this one takes its place. */
async function workOnStep(context: HostContext, runtime: Runtime, id: string, parent: string): Promise<Outcome> {
  const host = stepHost({ ...runtime, host: new GitHubHost(context, new Inbox(context, runtime.repository)) });
  const outcome = await drive({ ...runtime, host }, { id, patient: true });
  const isOver = runtime.cancelled.aborted || outcome.goal?.status === 'active';
  const whole = isOver ? undefined : (await runtime.store.load(parent))?.goal;
  const isOrphaned = whole && ((await hasLostRunner(context, whole)) || (!whole.lease && hasLentBudget(whole)));
  return isOrphaned ? driveGoal(context, runtime, parent) : NOTHING;
}

async function repairCi(context: HostContext, runtime: Runtime, run: CiRun): Promise<Outcome> {
  if (run.head_branch === null || run.path?.endsWith(`/${context.workflow}`)) return NOTHING;
  const pull = await context.github.pulls.find(run.head_branch);
  const goal = pull && (await goalOfPull(context, runtime.store, pull)).goal;
  if (!pull || !goal) return NOTHING;
  const entry =
    pull.head === run.head_sha && isOpenToUs(context, goal, pull)
      ? await repairEntry(context, run, goal, pull.base)
      : undefined;
  return entry ? driveGoal(context, runtime, goal.id, entry) : { goal, worked: false };
}
