import type { Edit } from '../../../../git/repository.ts';
import type { Round } from '../../../../goal/state/rounds.ts';
import type { Step } from '../../../../goal/state/steps.ts';
import type { AcceptedPart } from '../../../../goal/state/task.ts';
import { startedWork } from '../../../../goal/state/work.ts';
import { branchWith } from '../../../branch/work.ts';
import { pushWork } from '../../../checkpoint/commit.ts';
import type { GoalRun } from '../../../run.ts';
import { stepEvent } from '../events.ts';
import { openStories, stepsOf } from '../progress.ts';
import { markDone } from './follow.ts';
import { isPrd, progressPath, withEntry } from './progress-file.ts';

/** Marks a step as done in the file that it came from, in a commit of its own. */
export async function recordStory(
  run: GoalRun,
  accepted: Omit<AcceptedPart, 'round'> & { round?: Round },
): Promise<void> {
  const branch = await branchWith(run, await treeWithStory(run, accepted));
  run.state.apply(stepEvent({ type: 'step_recorded', ...accepted, branch }));
  await pushWork(run, `Record ${accepted.id} as done`);
}

/** The goal's head with the story marked in the followed file and, for a `prd.json`, added to `progress.txt`. */
async function treeWithStory(
  { state: { goal }, repository, secrets, clock }: GoalRun,
  accepted: Pick<Step, 'id' | 'needsApproval'>,
): Promise<string> {
  const { head, plan } = startedWork(goal);
  const stories = openStories(goal);
  const story = stories.find(({ id }) => id === accepted.id);
  const file = plan.prd;
  if (!file || !story) throw new Error('A story was accepted in a goal that follows no plan.');
  const recorded = [...stepsOf(goal).filter(({ isRecorded }) => isRecorded), accepted];
  // A story that waits for approval is marked only with the last one, whose commit the approval is for.
  const isLast = recorded.length === stories.length;
  const passing = stories.filter(({ id }) =>
    recorded.some((done) => done.id === id && (isLast || !done.needsApproval)),
  );
  const turns = goal.journal
    .filter((turn) => turn.part === story.id)
    .map((turn) => ({ ...turn, summary: secrets.mask(turn.summary) }));
  const date = new Date(clock.now());

  const rewrite = async (path: string, change: (text: string | undefined) => string | undefined): Promise<Edit[]> => {
    const text = change((await repository.blobAt(head, path))?.toString());
    if (text === undefined) return [];
    const entry = { mode: '100644', id: await repository.writeBlob(text) };
    return [{ rawPath: Buffer.from(path).toString('latin1'), entry }];
  };
  const edits = await rewrite(file, (text) => text && markDone(file, text, passing));
  if (isPrd(file))
    edits.push(
      ...(await rewrite(progressPath(file), (text) => withEntry(text, story, turns, date.toISOString().slice(0, 10)))),
    );
  return repository.edit(head, edits);
}
