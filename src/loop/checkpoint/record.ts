import { branchWith } from '../branch/work.ts';
import { treeWithStory } from '../modes/steps/file/record-story.ts';
import type { WorkSession } from '../run.ts';
import { pushWork } from './commit.ts';
import type { AcceptedStory, Decision } from './decide.ts';
import { moveBaseline, updateCheckout } from './sync.ts';

/** Makes a decision take effect. */
export async function record(session: WorkSession, { accepted, next }: Decision): Promise<void> {
  const { state, host } = session;
  if (accepted) await recordStory(session, accepted).then(() => updateCheckout(session));
  if (next === 'again') return;
  // The story's own run of the checks is at hand only until the turn is closed.
  const { forkPoint } = state.goal;
  if (accepted && forkPoint) await moveBaseline(session, forkPoint);
  state.apply(next);
  const turn = state.goal.journal.at(-1);
  if (turn?.phase === 'judged') host.emit({ type: 'turn', turn });
}

export async function recordStory(session: WorkSession, { story, needsApproval, part }: AcceptedStory): Promise<void> {
  const { state, repository, secrets, clock } = session;
  const tree = await treeWithStory(repository, secrets, state.goal, story, needsApproval, new Date(clock.now()));
  state.apply({ type: 'story_accepted', id: story.id, needsApproval, part, branch: await branchWith(session, tree) });
  await pushWork(session, `Record ${story.id} as done`);
}
