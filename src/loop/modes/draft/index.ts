import { type Draft, draftContract } from '../../../agents/drafter.ts';
import { withDelivered } from '../../../goal/state/journal.ts';
import type { Stop } from '../../../goal/state/notice.ts';
import { fetchBase } from '../../baseline/follow-base.ts';
import { openModels } from '../../models.ts';
import { recipeOnPaper } from '../../recipe/settle.ts';
import { readSources } from '../../recipe/sources.ts';
import { type GoalRun, sinkFor } from '../../run.ts';
import { screenshotsOf } from '../../worker/screenshots.ts';
import type { Mode } from '../mode.ts';

/** A model proposes a contract, and nothing is built or changed until a writer approves it. */
export const draftMode: Mode = {
  applies: ({ draft }) => draft !== undefined,
  before: async (run, signal) => run.state.goal.draft && proposeContract(run, run.state.goal.draft, signal),
  afterOrder(goal, before, { kind }) {
    if (kind === 'edit') return { ...goal, draft: undefined };
    if (kind !== 'approve' || before.stop?.reason !== 'draft_ready') return goal;
    // What the drafter has read is in its draft. Later comments are for the worker.
    return { ...goal, draft: undefined, steering: goal.steering.filter(({ delivered }) => !delivered) };
  },
  card: ({ contract, draft }) => ({
    activity: 'Drafting the goal',
    proposal: contract.text,
    questions: draft?.questions,
    tellsProgress: true,
  }),
};

/** Has a contract drafted, or questions asked, and returns the stop that shows them. */
async function proposeContract(run: GoalRun, current: Draft, signal: AbortSignal): Promise<Stop> {
  const { state, repository, secrets, host } = run;
  const { worker: model } = await openModels(run);
  host.emit({ type: 'step', text: 'Drafting the goal', opens: true });
  const tree = await fetchBase(run, signal);
  const { goal } = state;
  const recipe = await recipeOnPaper(run, await readSources(run, tree, { name: goal.base, tip: tree }));
  // A contract's checks bind, and a derived lint may be red already.
  const checks = recipe.checks.filter(({ kind }) => kind === 'test').map(({ command }) => command);
  const options = { model, goal, repository, tree, secrets, signal, onEvent: sinkFor(run, 'draft') };
  const result = await draftContract({ ...options, images: screenshotsOf(run) }, current, checks);
  const read = goal.steering.map(({ key }) => key);
  const drafted =
    'contract' in result ? { contract: result.contract } : { draft: { ...current, questions: result.questions } };
  state.update((now) => ({ ...withDelivered(now, read), ...drafted }));
  return { reason: 'contract' in result ? 'draft_ready' : 'draft_questions', detail: '' };
}
