import { Halt } from '../../lib/errors/errors.ts';
import { moveOntoRewrittenBase } from '../branch/rewritten-base.ts';
import { pushWork } from '../checkpoint/commit.ts';
import type { GoalRun } from '../run.ts';

/** The tip of the branch that the work goes to now. People may have renamed it, or retargeted or closed the pull request. */
export async function fetchBase(run: GoalRun, signal?: AbortSignal): Promise<string> {
  const { state, host, remote } = run;
  const { base: before, display, parent } = state.goal;
  if (parent) return headOfParent(run, parent.id, signal);
  const pull = await host.pullRequest(state.goal);
  if (pull && !pull.isOpen)
    throw new Halt('closed', `#${display.pullRequest?.number} was ${pull.isMerged ? 'merged' : 'closed'}.`);
  const named = pull?.base ?? before;
  const found = await remote.takeEarly(`refs/heads/${named}`, signal);
  const { name, tip } = found ? { name: named, tip: found } : await successorOf(run, named, signal);
  if (name !== before) state.apply({ type: 'base_changed', base: name });
  return tip;
}

/** A step's base is where the whole goal's work stands, which is on no branch of its own until the first merge. */
async function headOfParent({ state, store, remote }: GoalRun, id: string, signal?: AbortSignal): Promise<string> {
  const parent = (await store.load(id))?.goal;
  const head = parent?.steps?.key === state.goal.parent?.key ? parent?.work.head : undefined;
  const tip = head && (await remote.obtain(head, signal));
  if (!tip) throw new Halt('requested');
  remote.showBranch(state.goal.base, tip);
  return tip;
}

async function successorOf(run: GoalRun, gone: string, signal?: AbortSignal): Promise<{ name: string; tip: string }> {
  const { state, host, remote, repository, settings, ci } = run;
  const fetch = async (name: string | undefined): Promise<{ name: string; tip: string } | undefined> => {
    const tip = name && name !== gone && (await remote.fetch(`refs/heads/${name}`, signal));
    return tip ? { name, tip } : undefined;
  };
  const renamed = await fetch(await host.newNameOf(gone));
  if (renamed) return renamed;

  // The usual base will do if it holds the fork point, or if the lost name came from a setting that is now corrected.
  const usual = await fetch(settings.base ?? ci.defaultBranch);
  const fork = state.goal.forkPoint ?? state.goal.work.head;
  const fits = fork
    ? usual && (await repository.has(fork)) && (await repository.contains(usual.tip, fork))
    : state.goal.contract.base === undefined;
  if (usual && fits) return usual;
  const advice =
    !fork && gone === settings.base
      ? 'Correct `base` in `.github/goal.yml`, then `/goal resume`.'
      : 'Restore that branch and `/goal resume`, or start again with `/goal set <objective>` and a line `Base: <branch>`.';
  throw new Halt(
    'invalid_settings',
    `The base branch \`${gone}\` does not exist, or has no commit yet.`,
    undefined,
    advice,
  );
}

export async function followRewrite(run: GoalRun, baseTip: string): Promise<void> {
  if (await moveOntoRewrittenBase(run, baseTip))
    await pushWork(run, 'The base was rewritten. This takes out what it dropped.');
}
