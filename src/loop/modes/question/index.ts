import { answerOf } from '../../../goal/state/answer.ts';
import { withFeedback } from '../../../goal/state/journal.ts';
import type { Mode } from '../mode.ts';
import { openQuestionCheckout } from './checkout.ts';

const PROMPT = `# This goal is a question
Answer it, and build nothing. Run any command that helps you find out. Whatever you change in the checkout is dropped, no check runs, and no verifier reads your answer, so say how you know and what you could not confirm.
Claim answered, with the whole answer as your summary, in Markdown and in the language of the question. It is posted as it stands, also for any request, so give no replies.`;

/** The worker finds out and answers. Nothing is pushed or proven. */
export const questionMode: Mode = {
  applies: ({ isQuestion }) => isQuestion === true,
  task: () => ({ onlyReads: true }),
  openCheckout: openQuestionCheckout,
  prompt: () => [PROMPT],
  card: () => ({ activity: 'Working on the answer', tellsProgress: true }),

  // The thread's next goal may well be "do what you suggested".
  afterOrder(goal, before, { kind }) {
    const answer = kind === 'set' && answerOf(before);
    return answer
      ? withFeedback(goal, [`Earlier in this thread, you answered "${before.contract.title}":\n${answer}`])
      : goal;
  },
};
