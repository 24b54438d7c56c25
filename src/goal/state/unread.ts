import { branchName } from '../../lib/text/branch-name.ts';
import { listSome } from '../../lib/text/clip.ts';
import { type Amounts, limitsFor, type Resource, resources } from '../budget/limits.ts';
import type { Contract } from '../contract/contract.ts';
import { type Goal, isUnfinished } from './goal.ts';
import { type InboxMessage, ordersIn } from './message.ts';
import { answer, type NoticeContent } from './notice.ts';
import { asksForAnswer, asksForReview, type Reading, type Unread } from './reading.ts';
import { type Grant, transition } from './transition.ts';
import { withoutPlan } from './work.ts';

export const NOTHING_ASKED =
  'That was read as asking for nothing, so nothing changed. `/goal set: <objective>` always starts work, and `/goal help` lists the commands.';

/** Applies the reading of a message's words, or keeps the words until they are read. A step's were read by its parent. */
export function withWords(goal: Goal, message: InboxMessage): Goal {
  const { key, thread, reviewThread, reading } = message;
  const words = wordsIn(message, goal);
  if (!reading) {
    const isKept = words.text !== '' && isUnfinished(goal) && !goal.parent;
    return isKept ? { ...goal, unread: [...(goal.unread ?? []), words] } : goal;
  }
  // A limit in words that ask for a review is the review's, and one in words that a review overhears is a goal's.
  if (goal.review || ordersIn(message.order).some(({ kind }) => kind === 'review')) return goal;
  if (reading.intent === 'none' || !(isUnfinished(goal) || asksForAnswer(reading))) return goal;
  const [read, notice] = applyReading(goal, words, reading);
  return notice
    ? { ...read, outbox: [...read.outbox, { key: `${key}/reading`, thread, reviewThread, ...notice }] }
    : read;
}

/** The writer's own words in a message. A contract by someone else has none, but for what the writer added. */
function wordsIn({ key, order: given }: InboxMessage, { spent, isQuestion }: Goal): Unread {
  const orders = ordersIn(given);
  const texts = orders.flatMap((order) => {
    if (order.kind === 'edit') return order.contract.text;
    if (order.kind === 'set' || order.kind === 'extend')
      return order.words ?? (order.contract.trusted ? order.contract.text : []);
    if (order.kind === 'resume') return order.hint;
    if (order.kind === 'reopen') return order.cause === 'person' ? order.requests.map(({ text }) => text) : [];
    return order.kind === 'steer' ? order.text : [];
  });
  const text = texts.filter(Boolean).join('\n\n');
  const set = orders.find((order) => order.kind === 'set');
  if (set) return { key, text, opens: set.isObjective ? 'objective' : 'command' };
  if (!orders.some(({ kind }) => kind === 'edit')) return { key, text, since: spent };
  // A question has done no work yet, so its new words decide afresh whether it is one.
  return { key, text, opens: isQuestion && 'command' };
}

/** Applies the reading of the goal's first unread words. */
export function applyFirstReading(goal: Goal, reading: Reading, at: number): [Goal, NoticeContent?] {
  const [words, ...unread] = goal.unread ?? [];
  if (!words) return [goal];
  // The words stay unread, so that nothing is ever shown of the goal. It is stored for the sake of its spend.
  const cleared = transition(goal, { type: 'stop', stop: { reason: 'cleared', detail: '', at } });
  if (words.opens === 'objective' && (reading.intent === 'none' || reading.intent === 'stop'))
    return [cleared, answer(NOTHING_ASKED)];
  if (words.opens && asksForReview(reading, goal) && mayBeQuestion(goal)) {
    const { key, text } = words;
    return [{ ...cleared, askedReview: { key, text, at: goal.inbox.activeSince, author: goal.requester } }];
  }
  return applyReading({ ...goal, unread: unread.length > 0 ? unread : undefined }, words, reading);
}

/** Applies a reading of words that the goal has taken. What they say of a new goal shows on its card. */
function applyReading(before: Goal, words: Unread, reading: Reading): [Goal, NoticeContent?] {
  const goal = tightened(before, reading, words);
  if (words.opens) {
    const isQuestion = (asksForAnswer(reading) && mayBeQuestion(goal)) || undefined;
    return [{ ...(reading.isBare ? namedAfterThread(goal) : goal), isQuestion }];
  }
  const { amounts = {}, refused = {} } = (goal.understood !== before.understood && goal.understood) || {};
  const paths = newlyProtected(before, reading);
  const said = [
    Object.keys(amounts).length > 0 && 'The budget is lowered; the card shows the new limits.',
    Object.keys(refused).length > 0 &&
      'A sentence can only lower a limit, and less than that is left. `/goal resume <amount>` gives more.',
    paths.length > 0 && `Protected from now on: ${listSome(paths)}.`,
  ].filter(Boolean);
  return said.length > 0 ? [goal, answer(said.join(' '))] : [goal];
}

/** "Fix this" is no title, so the thread's is taken, also for a branch whose name is still free to choose. */
function namedAfterThread(goal: Goal): Goal {
  const { id, contract, branch, work, background } = goal;
  const title = background?.discussions[0]?.title;
  if (!title) return goal;
  const ending = branchName('', id, contract.title);
  const isFree = work.head === undefined && contract.branch === undefined && branch.endsWith(ending);
  const renamed = isFree ? branchName(branch.slice(0, -ending.length), id, title) : branch;
  return { ...goal, contract: { ...contract, title }, branch: renamed };
}

/** A grant outranks a limit in earlier words, although those are read after it. */
export function withOutranked(goal: Goal, grant: Grant): Goal {
  if (!goal.unread || grant === 'nothing') return goal;
  return { ...goal, unread: goal.unread.map((words) => ({ ...words, granted: { ...words.granted, ...grant } })) };
}

export function newlyProtected({ contract }: Goal, { protect }: Reading): string[] {
  return protect.filter((path) => !contract.protect.includes(path));
}

/** Applies what a reading restricts. It never raises a limit, and never lifts a protection. */
function tightened(goal: Goal, reading: Reading, { since, granted = {} }: Unread): Goal {
  const stated = resources.filter((name) => name in reading.amounts && !(name in granted));
  const limitOf = (name: Resource): number => (since?.[name] ?? 0) + (reading.amounts[name] ?? 0);
  const lower = stated.filter((name) => limitOf(name) <= (goal.limits[name] ?? Infinity));
  const amountsOf = (names: Resource[]): Partial<Amounts> =>
    Object.fromEntries(names.map((name) => [name, reading.amounts[name]]));
  const amounts = amountsOf(lower);
  const paths = newlyProtected(goal, reading);
  const restrict = (contract: Contract): Contract => ({
    ...contract,
    protect: [...contract.protect, ...paths],
    budget: since ? contract.budget : { ...contract.budget, ...amounts },
  });
  const earlier = goal.understood;
  const isNews = stated.length + paths.length > 0 || reading.isShortened;
  return {
    ...goal,
    contract: restrict(goal.contract),
    draft: goal.draft && { ...goal.draft, stated: restrict(goal.draft.stated) },
    work: paths.length > 0 ? withoutPlan(goal.work) : goal.work,
    limits: { ...goal.limits, ...Object.fromEntries(lower.map((name) => [name, limitOf(name)])) },
    ...(since
      ? { granted: lower.length > 0 ? { ...goal.granted, ...amounts } : goal.granted }
      : { initialLimits: limitsFor(goal.initialLimits, { budget: amounts }) }),
    isPartial: reading.isPartial || (reading.isWhole ? undefined : goal.isPartial),
    understood: isNews
      ? {
          amounts,
          refused: amountsOf(stated.filter((name) => !lower.includes(name))),
          protect: [...(earlier?.protect ?? []), ...paths],
          isShortened: reading.isShortened,
        }
      : earlier,
  };
}

/** A goal with something to measure or a plan to follow is work, however it is worded. */
function mayBeQuestion({ contract, draft, review }: Goal): boolean {
  return contract.checks.length === 0 && !contract.file && !contract.parallel && !draft && !review;
}
