import { type Draft, draftContract } from '../assistants/drafter.ts';
import { fetchBase } from '../branch/work.ts';
import type { Stop } from '../goal/notice.ts';
import { detect } from '../recipe/detect.ts';
import { openModels } from './models.ts';
import { type GoalRun, sinkFor } from './run.ts';

/** Has a contract drafted, or questions asked, and returns the stop that shows them. */
export async function draft(run: GoalRun, current: Draft, signal: AbortSignal): Promise<Stop> {
  const { state, repository, settings, secrets, host } = run;
  const { worker: model } = await openModels(run);
  host.emit({ type: 'step', text: 'Drafting a contract' });
  const tree = await fetchBase(run, signal);
  const checks = settings.checks ?? (await detect(repository, tree)).checks;
  const { goal } = state;
  const options = { model, goal, repository, tree, secrets, signal, onEvent: sinkFor(run, 'draft') };
  const result = await draftContract(options, current, checks);
  state.apply({ type: 'drafted', result, steering: goal.steering.map(({ key }) => key) });
  return { reason: 'contract' in result ? 'draft_ready' : 'draft_questions', detail: '' };
}
