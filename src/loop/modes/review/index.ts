import { parseContract } from '../../../goal/contract/contract.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import type { SetOrder } from '../../../goal/state/new-goal.ts';
import { REVIEW_PREFIX, type ReviewState } from '../../../goal/state/review.ts';
import { placementFor } from '../../../settings/placement.ts';
import type { Settings } from '../../../settings/settings.ts';
import type { Mode } from '../mode.ts';
import { examine } from './examine.ts';

/** The US dollars that a review may cost, unless a limit was stated. It has no worker to pay. */
const USUAL_COST = 3;

/** The gates and the verifier judge someone's commit. There is no worker, and nothing is pushed. */
export const reviewMode: Mode = {
  applies: ({ review }) => review !== undefined,
  async before(run, signal) {
    const { review } = run.state.goal;
    if (review) await examine(run, review, signal);
    return { reason: 'reviewed', detail: '' };
  },
  afterEvent: (goal, before, { type }) => (type === 'stopped' && !before.stop ? withReportQueued(goal) : goal),
  card: () => ({ activity: 'Reviewing', tellsProgress: true }),
};

/** However the work ended, what it found is told, in place of the stop's own notice. */
function withReportQueued(goal: Goal): Goal {
  const { review, stop, outbox } = goal;
  const notice = outbox.at(-1);
  if (!review?.result || !stop || !notice) return goal;
  const { report, history, findings } = review.result;
  return {
    ...goal,
    findings,
    review: { ...review, history },
    outbox: [...outbox.slice(0, -1), { key: notice.key, kind: 'review', report, stop }],
  };
}

interface Subject {
  /** The rest of the review's id. */
  name: string;
  title: string;
  base: string;
  branch: string;
  fork?: Goal['fork'];
}

/** The order that starts a review, with a fresh budget. Throws `InputError` for a limit that cannot be read. */
export function reviewOrder(
  settings: Settings,
  { name, title, base, branch, fork }: Subject,
  review: ReviewState,
): SetOrder {
  const contract = parseContract({ text: 'Review the change.', trusted: true, title, addition: review.text });
  const { id, limits } = placementFor(settings, contract, REVIEW_PREFIX + name, base);
  const cost = settings.costIsExplicit ? limits.cost : USUAL_COST;
  const placement = { id, base, branch, fork, limits: { ...limits, cost } };
  return { kind: 'set', contract, placement, reuseBranch: false, words: review.text, review };
}
