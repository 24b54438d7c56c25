import { markerOf } from '../../github/marker.ts';
import type { Review } from '../../github/pulls.ts';
import { describePlace, rootOf } from '../../github/review-threads.ts';
import { awaitsApproval, type Goal } from '../../goal/goal.ts';
import type { Order } from '../../goal/orders.ts';
import type { Reopening } from '../../goal/requests.ts';
import { clip } from '../../text/clip.ts';
import { visibleComment } from '../../text/markdown.ts';
import type { Bot } from '../context.ts';
import { type InboxEntry, wasFinishedAt } from './entry.ts';
import { reviewAttachments } from './images.ts';
import { approval } from './interpret.ts';
import { isOpenToUs } from './ownership.ts';

const LONGEST_COMMENT = 8000;

/** A pending review has no time yet, and is no entry. */
export function reviewEntry(bot: Bot, pull: number, review: Review): InboxEntry | undefined {
  const { id, user: author, submitted_at: at } = review;
  if (!at) return undefined;
  const order: InboxEntry['order'] = async (goal) =>
    goal && !wasFinishedAt(goal, at) && (await bot.writers.includes(author))
      ? orderFor(bot, pull, review, goal)
      : undefined;
  return {
    key: `review-${id}`,
    at,
    rank: id,
    thread: pull,
    author,
    order,
    attachments: () => reviewAttachments(bot, pull, review),
  };
}

async function orderFor(bot: Bot, pull: number, review: Review, goal: Goal): Promise<Order | undefined> {
  if (review.state === 'DISMISSED' || goal.status === 'cleared') return undefined;
  const isBot = review.user?.type === 'Bot';
  const login = review.user?.login ?? '';
  const words = visibleComment(review.body ?? '');
  const threads = await threadRequests(bot, pull, review);

  if (threads.length > 0 || review.state === 'CHANGES_REQUESTED') {
    if (!isOpenToUs(bot, goal, await bot.github.pulls.get(pull))) return undefined;
    if (threads.length === 0 && words === '')
      return { kind: 'answer', text: 'That review requests changes and names none, so nothing changed.' };
    const whole = words === '' ? [] : [{ text: `The review by ${login} as a whole:\n${clip(words, LONGEST_COMMENT)}` }];
    return {
      kind: 'reopen',
      cause: isBot ? 'bot' : 'person',
      why: `the review by ${login}`,
      requests: [...threads, ...whole],
    };
  }
  // An approval from before the exception was shown is no approval of it.
  const hasSeenIt =
    review.commit_id === goal.work.head && Date.parse(review.submitted_at ?? '') + 1000 > (goal.stop?.at ?? 0);
  if (review.state === 'APPROVED') return !isBot && hasSeenIt && awaitsApproval(goal) ? approval(bot, goal) : undefined;
  return words !== '' && goal.status !== 'complete' ? { kind: 'steer', text: words } : undefined;
}

/** One request for each thread that the review started or added to, with what writers and Goalkeeper said there. */
async function threadRequests(bot: Bot, pull: number, review: Review): Promise<Reopening['requests']> {
  const all = await bot.poster.lineFeed(pull).read();
  const own = all.filter(({ pull_request_review_id, body }) => pull_request_review_id === review.id && !markerOf(body));

  const requests: Reopening['requests'] = [];
  for (const [root, [first, ...rest]] of Map.groupBy(own, rootOf)) {
    if (!first) continue;
    const latest = rest.at(-1) ?? first;
    const said: string[] = [];
    for (const { id, user, body } of all.filter((comment) => rootOf(comment) === root)) {
      const isOurs = markerOf(body) !== undefined && user?.login === 'github-actions[bot]';
      if (id <= latest.id && (isOurs || (await bot.writers.includes(user))))
        said.push(`${markerOf(body) ? 'You' : user?.login}: ${clip(visibleComment(body ?? ''), LONGEST_COMMENT)}`);
    }
    const hasSuggestion = /^ *`{3,}suggestion/m.test(said.join('\n').replace(/^\S+: /gm, ''));
    const hint = hasSuggestion
      ? ['A suggestion block is the exact replacement for those lines; an empty one deletes them.']
      : [];
    requests.push({
      text: [describePlace(first), ...said, ...hint].join('\n'),
      place: { pull, comment: root, path: first.path, commit: review.commit_id ?? first.original_commit_id },
    });
  }
  return requests;
}
