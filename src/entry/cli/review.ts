import { randomBytes } from 'node:crypto';
import { cleanText } from '../../lib/text/markdown.ts';
import { reviewOrder } from '../../loop/modes/review/index.ts';
import { giveOrder } from './give.ts';
import type { Project } from './project.ts';
import { changeAt } from './prove.ts';

/** Returns whether the review was finished, and reproduced no finding and no broken check. */
export async function review(project: Project, [ref = '', ...words]: string[]): Promise<boolean> {
  const { commit, base, settings } = await changeAt(project, ref);
  const order = reviewOrder(
    settings,
    { name: `l${randomBytes(3).toString('hex')}`, title: `Review of ${ref}`, base: base.name, branch: ref },
    { commit, baseTip: base.tip, text: cleanText(words.join(' ')) },
  );
  const goal = await giveOrder(project, settings, order.placement.id, order);
  return goal?.status === 'complete' && goal.review?.result?.report.outcome !== 'failed';
}
