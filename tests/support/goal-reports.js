import { card } from '../../src/report/markdown/card.ts';
import { noticeComment } from '../../src/report/markdown/comments.ts';
import { pullRequestBody } from '../../src/report/markdown/pull-request.ts';

/** Words that a reviewer would have to look up. */
export const INSIDE_WORDS =
  /witness|clean.?room|mutant|\b(?:bind(?:s|ing)?|gates?|baseline|contract|ratchet|recipe)\b/i;

export const site = {
  url: 'https://github.com/a/b',
  runUrl: 'https://github.com/a/b/1',
  command: '/goal',
  stateRefs: 'refs/goals/',
};

export const cardOf = (goal) => card(goal, site);
export const pullBodyOf = (goal) => pullRequestBody(goal, site);
/** The latest comment that the goal owes its thread. */
export const commentOf = (goal) => noticeComment(goal, goal.outbox.at(-1), site);
