import type { Push } from '../../goal/state/rounds.ts';
import { branchOf } from '../../goal/state/work.ts';
import { makeAcceptedCommit } from './accepted.ts';
import type { BranchRun } from './work.ts';

/**
 * A bot makes its pull request's branch afresh, and so drops the goal's commits without meaning to. If `tip` is such a
 * branch, this returns the old one without those commits, from which the goal's own work can be told.
 */
export async function findReplacedCommit(run: BranchRun, tip: string): Promise<string | undefined> {
  const { state, repository } = run;
  const { adopted, objective, forkPoint } = state.goal;
  const { head } = branchOf(state.goal);
  if (!adopted || !(await repository.has(adopted)) || (await repository.contains(tip, adopted))) return undefined;
  // A goal's own commit has a bot's name too, and is still the tip after a person's rebase. Its trailer tells it apart.
  const isByBot = (await repository.git(['log', '-1', '--format=%an%(trailers:key=Goal)', tip])).endsWith('[bot]');
  // Some bots use a person's account. A workflow would ask for the dropped work again, while a person might not.
  if (!isByBot && objective === undefined) return undefined;

  const fork = forkPoint && (await repository.has(forkPoint)) ? forkPoint : adopted;
  const format = '--format=%H %P%x00%(trailers:key=Goal,separator=%x20)';
  const log = await repository.git(['log', '--first-parent', '--reverse', format, head, `^${adopted}`, `^${fork}`]);
  const pushes = [...log.matchAll(/^(\w+) (\w+)[\w ]*\0$/gm)].map(
    ([, commit = '', parent = '']): Push => ({ kind: 'push', parent, commit }),
  );
  const replaced = await makeAcceptedCommit(run, { accepted: pushes, adopted, fork });
  // A squash or a rebase keeps the work, which is not proven by being there.
  const gone = new Set((await repository.changes(head, tip)).map(({ path }) => path));
  return isByBot || (await repository.changes(replaced, head)).every(({ path }) => gone.has(path))
    ? replaced
    : undefined;
}
