import { type Goal, isAnswered } from '../../../goal/state/goal.ts';
import { isUnopened } from '../../../goal/state/reading.ts';
import type { Reopening } from '../../../goal/state/requests.ts';
import { REVIEW_PREFIX } from '../../../goal/state/review.ts';
import { visibleText } from '../../../lib/text/markdown.ts';
import { NOTHING, type Outcome } from '../../../loop/drive.ts';
import type { Runtime } from '../../../loop/run.ts';
import { justBefore } from '../api/feed.ts';
import type { Pull } from '../api/pulls.ts';
import { mayHaveFailed } from '../api/runs.ts';
import type { HostContext } from '../context.ts';
import { type InboxEntry, ownEntry } from '../inbound/entry.ts';
import { goalOfPull, isOpenToUs } from '../inbound/ownership.ts';
import type { ObjectiveTrigger, Tested } from '../inbound/trigger.ts';
import { type ReviewRequest, startReview } from '../review/start.ts';
import { ownFailures, repairEntry, repairRequest, runKey } from './ci.ts';
import { type Decision, decideObjective } from './standing.ts';

/** What an event's objective works on: its pull request, or else the base. `undefined` if the event may start nothing. */
export async function subjectOf(context: HostContext, trigger: ObjectiveTrigger): Promise<{ pull?: Pull } | undefined> {
  const { github, writers } = context;
  const { name, sender, thread, tested, isRemark } = trigger;
  const skip = (why: string): undefined => {
    context.emit({ type: 'step', text: `Nothing to do: ${why}.` });
  };
  if (tested && !tested.branch) return skip("that run tested a fork's commit");
  // A standing goal is about the base, whatever started its job.
  const pull =
    name !== ''
      ? undefined
      : thread?.pull_request
        ? await github.pulls.get(thread.number)
        : await pullOf(context, tested);
  if (pull?.isFromFork) return skip(`#${pull.number} comes from a fork`);
  // Anyone can post, or open a pull request from a branch that exists. Only an installed app can push as a bot.
  const isInstalled = pull && !isRemark && sender?.type === 'Bot';
  if ((thread || pull) && !isInstalled && !(await writers.includes(sender))) return skip('no writer caused this event');
  if (!pull) return {};
  if (!pull.isOpen) return skip(`#${pull.number} is closed`);
  return pull.head === (tested?.head ?? trigger.head ?? pull.head)
    ? { pull }
    : skip(`#${pull.number} has a newer commit`);
}

/** A run on the base is about the base, even while a pull request leads from there to another branch. */
async function pullOf({ github, defaultBranch, settings }: HostContext, tested?: Tested): Promise<Pull | undefined> {
  if (!tested?.branch || [defaultBranch, settings.base].includes(tested.branch)) return undefined;
  const pull = (await github.pulls.find(tested.branch)) ?? (await github.pulls.find(tested.branch, 'all'));
  const isOfPull = tested.run?.event.startsWith('pull_request') || pull?.head === tested.head;
  return pull?.isOpen || isOfPull ? pull : undefined;
}

/** Reviews each commit once. A goal's own commit has a proof of its own, and a review of it could start a circle. */
export async function reviewHead(
  context: HostContext,
  runtime: Runtime,
  pull: Pull,
  request: Pick<ReviewRequest, 'words' | 'author'>,
): Promise<Outcome> {
  const { number, head } = pull;
  const { goal } = await goalOfPull(context, runtime.store, pull);
  const earlier = (await runtime.store.load(REVIEW_PREFIX + number))?.goal;
  const isOurs = goal?.journal.some(({ commit }) => commit === head);
  if (isOurs || (earlier?.review?.history?.commit === head && earlier.outbox.length === 0)) {
    context.emit({
      type: 'step',
      text: `Nothing to review: ${isOurs ? 'a goal made that commit' : 'that commit has its review'}.`,
    });
    return NOTHING;
  }
  const at = justBefore(context.clock.now(), 0);
  return startReview(context, runtime, { ...request, pull: number, commit: head, key: `push-${head}`, at });
}

/** Sets the objective on a pull request once. Later events carry that goal on, within its budget. */
export async function decideOnPull(
  context: HostContext,
  runtime: Runtime,
  trigger: ObjectiveTrigger,
  pull: Pull,
): Promise<Decision> {
  const { tested, isRemark, sender } = trigger;
  const found = await goalOfPull(context, runtime.store, pull);
  const { goal } = found;
  // The API shows a push late, and Goalkeeper's own may have come since the pull request was read.
  if ((await runtime.remote.fetch(`refs/heads/${pull.branch}`)) !== pull.head) return found;
  const run = mayHaveFailed(tested?.run?.conclusion) ? tested?.run : undefined;
  const isSame = goal?.objective === visibleText(trigger.text);
  const hasMoved = goal?.work.head !== pull.head;
  // A writer's own act on the pull request is needed to put another objective in place of a goal.
  const mayReplace = !isSame && !tested && !isRemark && sender?.type !== 'Bot';
  const isVacant = !goal || goal.stop?.reason === 'closed' || (goal.status === 'cleared' && isUnopened(goal));
  if (isVacant || mayReplace || (isAnswered(goal) && (hasMoved || (goal.isQuestion && !isSame)))) {
    if (run && !(await ownFailures(context, run, pull.base))) return found;
    const thread = trigger.thread ?? (await context.github.threads.issue(pull.number));
    return decideObjective(context, runtime, { ...trigger, thread }, run && runKey(run));
  }
  if (!isOpenToUs(context, goal, pull)) return found;
  if (!hasMoved) return { ...found, entry: run && (await repairEntry(context, run, goal, pull.base)) };
  return isSame || run ? { ...found, entry: await pushEntry(context, goal, pull, run) } : found;
}

/** Someone else's push gives the goal a new round, which starts from that commit. */
async function pushEntry(
  context: HostContext,
  goal: Goal,
  { head, base }: Pull,
  run: Tested['run'],
): Promise<InboxEntry | undefined> {
  const failed = run && (await ownFailures(context, run, base));
  if (run && !failed) return undefined;
  const cause =
    run && failed
      ? await repairRequest(context, run, failed)
      : { why: `the push of ${head.slice(0, 7)}`, requests: [] };
  const order: Reopening = { kind: 'reopen', cause: 'bot', ...cause };
  return ownEntry(context.clock, run ? runKey(run) : `push-${head}`, async (now) => {
    const isOwed = now?.status === 'complete' ? now.work.head === goal.work.head : now?.status === 'active' && run;
    return isOwed ? order : undefined;
  });
}
