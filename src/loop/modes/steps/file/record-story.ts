import type { Edit, Repository } from '../../../../git/repository.ts';
import type { Goal } from '../../../../goal/state/goal.ts';
import { currentStory, type Story } from '../../../../goal/state/stories.ts';
import { startedWork } from '../../../../goal/state/work.ts';
import type { Secrets } from '../../../../lib/text/secrets.ts';
import { markDone } from './follow.ts';
import { isPrd, progressPath, withEntry } from './progress-file.ts';

/** The goal's head with an accepted story marked in its plan and, beside a `prd.json`, written into `progress.txt`. */
export async function treeWithStory(
  repository: Repository,
  secrets: Secrets,
  goal: Goal,
  story: Story,
  needsApproval: boolean,
  date: Date,
): Promise<string> {
  const { head, plan } = startedWork(goal);
  const stories = [...goal.stories, { id: story.id, needsApproval }];
  // A story that waits for approval is marked only with the last one, whose commit the approval is for.
  const isLast = !currentStory({ ...goal, stories });
  const passing = (goal.contract.stories ?? []).filter(({ id }) =>
    stories.some((done) => done.id === id && (isLast || !done.needsApproval)),
  );
  const turns = goal.journal
    .filter((turn) => turn.story === story.id)
    .map((turn) => ({ ...turn, summary: secrets.mask(turn.summary) }));

  const rewrite = async (path: string, change: (text: string | undefined) => string | undefined): Promise<Edit[]> => {
    const text = change((await repository.blobAt(head, path))?.toString());
    if (text === undefined) return [];
    const entry = { mode: '100644', id: await repository.writeBlob(text) };
    return [{ rawPath: Buffer.from(path).toString('latin1'), entry }];
  };
  const file = plan.prd;
  if (!file) throw new Error('A story was accepted in a goal that follows no plan.');
  const edits = await rewrite(file, (text) => text && markDone(file, text, passing));
  if (isPrd(file))
    edits.push(
      ...(await rewrite(progressPath(file), (text) => withEntry(text, story, turns, date.toISOString().slice(0, 10)))),
    );
  return repository.edit(head, edits);
}
