import { modeOf } from '../modes/index.ts';
import type { WorkSession } from '../session.ts';
import type { Decision } from './decide.ts';
import { moveBaseline, updateCheckout } from './sync.ts';

export async function record(session: WorkSession, { accepted, next }: Decision): Promise<void> {
  const { state, host } = session;
  if (accepted) {
    await modeOf(state.goal).acceptPart?.(session, accepted);
    await updateCheckout(session);
  }
  if (next === 'again') return;
  // The part's own run of the checks is at hand only until the turn is closed.
  const { forkPoint } = state.goal;
  if (accepted && forkPoint) await moveBaseline(session, forkPoint);
  state.apply(next);
  const turn = state.goal.journal.at(-1);
  if (turn?.phase === 'judged') host.emit({ type: 'turn', turn });
}
