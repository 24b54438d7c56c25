import * as z from 'zod';
import { TESTS_LEFT_TO_CI } from '../../../goal/state/proof/evidence.ts';
import { inline } from '../../../lib/markdown/escape.ts';
import { listSome } from '../../../lib/text/clip.ts';
import { approversOf } from '../../remembered.ts';
import type { Gate } from '../gate.ts';

const schema = z.object({ testsLeftToCi: z.array(z.string()) });
const MOST_IN_NOTE = 10;

const NOT_THE_WORKERS =
  'The worker cannot change which tests are left to CI. That is no reason to reject, unless the goal is to make one of them pass.';

/** The checks leave out no test that CI runs, unless a writer has approved that for the repository. */
export const leftToCiGate: Gate<z.infer<typeof schema>> = {
  id: 'left_to_ci',
  title: 'Tests left to CI',
  schema,
  // A goal of several steps asks once, with the proof of the whole.
  appliesTo: ({ plan, options }) => Boolean(plan.recipe.testsLeftToCi?.length) && !options.isPartial,
  async run({ plan, options }) {
    const { testsLeftToCi = [] } = plan.recipe;
    const approved = options.remembered?.testsLeftToCi ?? [];
    const evidence = { testsLeftToCi };
    const note = `CI runs tests that do not run here: ${listSome(testsLeftToCi, MOST_IN_NOTE)}.`;
    if (testsLeftToCi.every((test) => approved.some(({ name }) => name === test)))
      return { outcome: 'skipped', note: `${note} Approved by ${approversOf(approved, testsLeftToCi)}.`, evidence };
    // Whoever approves has to see them all.
    const isCut = testsLeftToCi.length > MOST_IN_NOTE || note.length > 200;
    const detail = isCut ? testsLeftToCi.join('\n') : undefined;
    return { outcome: 'held', code: TESTS_LEFT_TO_CI, about: testsLeftToCi, note, detail, evidence };
  },
  render: ({ outcome, note }) => ({
    gaps: [outcome !== 'held' && inline(note, 2500)],
    headline: 'Needs approval: some tests are left to CI',
    cause: 'One approval, on any goal, holds for the repository.',
    detailTitle: 'What is left to CI',
  }),
  brief: () => ({ guidance: [NOT_THE_WORKERS] }),
};
