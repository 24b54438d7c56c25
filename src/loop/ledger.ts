import type { Edit } from '../git/repository.ts';
import type { Proof } from '../goal/evidence.ts';
import type { Turn } from '../goal/goal.ts';
import { currentStory, type Story } from '../goal/stories.ts';
import { markPassing } from '../plans/prd.ts';
import { progressPath, withEntry } from '../plans/progress-file.ts';
import { keep } from './branch.ts';
import type { Run } from './run.ts';

/** Records an accepted story, and leaves the changes to Ralph's two files as work that is waiting to be pushed. */
export async function recordStory(run: Run, story: Story, turn: Turn, proof: Proof): Promise<void> {
  const { holding, repository, secrets } = run;
  const { contract, journal, head = '' } = holding.goal;
  const stories = [
    ...holding.goal.stories,
    { id: story.id, isHeld: proof.gates.some(({ outcome }) => outcome === 'held') },
  ];
  // The final proof has to be of the commit that says so, and it holds the goal for approval if any story was held.
  const isLast = !currentStory({ ...holding.goal, stories });
  const passing = stories.filter(({ isHeld }) => isLast || !isHeld).map(({ id }) => id);

  const rewrite = async (path: string, change: (text: string | undefined) => string | undefined): Promise<Edit[]> => {
    const text = change((await repository.blobAt(head, path))?.toString());
    return text === undefined
      ? []
      : [
          {
            rawPath: Buffer.from(path).toString('latin1'),
            entry: { mode: '100644', id: await repository.writeBlob(text) },
          },
        ];
  };
  const turns = journal
    .filter((entry) => entry.story === turn.story)
    .map((entry) => ({ ...entry, summary: secrets.mask(entry.summary) }));
  const file = contract.file ?? '';
  const edits = [
    ...(await rewrite(file, (text) => text && markPassing(text, passing))),
    ...(await rewrite(progressPath(file), (text) =>
      withEntry(text, story, turns, new Date().toISOString().slice(0, 10)),
    )),
  ];
  await keep(run, { head, tree: await repository.edit(head, edits), notes: [] });
  holding.update({ stories, stall: { ...holding.goal.stall, turns: 0 } });
}
