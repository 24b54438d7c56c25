import { type Draft, draftContract } from '../agents/drafter.ts';
import type { Stop } from '../goal/state/notice.ts';
import { fetchBase } from './baseline/follow-base.ts';
import { recipeAt } from './baseline/recipe.ts';
import { openModels } from './models.ts';
import { type GoalRun, sinkFor } from './run.ts';
import { screenshotsOf } from './worker/screenshots.ts';

/** Has a contract drafted, or questions asked, and returns the stop that shows them. */
export async function draft(run: GoalRun, current: Draft, signal: AbortSignal): Promise<Stop> {
  const { state, repository, secrets, host } = run;
  const { worker: model } = await openModels(run);
  host.emit({ type: 'step', text: 'Drafting a contract', opens: true });
  const tree = await fetchBase(run, signal);
  const { goal } = state;
  const recipe = await recipeAt(run, tree, { name: goal.base, tip: tree });
  // A contract's checks bind, and a derived lint may be red already.
  const checks = recipe.checks.filter(({ kind }) => kind === 'test').map(({ command }) => command);
  const options = { model, goal, repository, tree, secrets, signal, onEvent: sinkFor(run, 'draft') };
  const result = await draftContract({ ...options, images: screenshotsOf(run) }, current, checks);
  state.apply({ type: 'drafted', result, steering: goal.steering.map(({ key }) => key) });
  return { reason: 'contract' in result ? 'draft_ready' : 'draft_questions', detail: '' };
}
