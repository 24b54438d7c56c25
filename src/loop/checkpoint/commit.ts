import type { Identity } from '../../git/repository.ts';
import type { SavedTurn } from '../../goal/state/turn.ts';
import { branchOf } from '../../goal/state/work.ts';
import { Halt } from '../../lib/errors/errors.ts';
import type { MakeCommit, Wording } from '../branch/commits.ts';
import { pushAndSync } from '../branch/push.ts';
import { signCommit } from '../branch/sign.ts';
import type { GoalRun } from '../run.ts';
import { commitMessage, hasSignOff, pullRequestTitle, wordsFromSummary } from './commit-message.ts';

const ONLY_BOTS = "GitHub signs commits only for the workflow's own token or an App's.";

/** Commits and pushes the work that is saved, with the worker's words if `turn` made it. */
export function pushWork(
  session: GoalRun,
  summary: string,
  turn?: SavedTurn,
  stated = turn?.commitMessage,
): Promise<void> {
  const { state, repository } = session;
  const { branch, base, adopted, forkPoint } = state.goal;
  const wording: Wording = {
    own: turn?.commits ?? [],
    stated,
    fallback: async () =>
      wordsFromSummary(
        summary,
        pullRequestTitle(state.goal),
        await repository.recentSubjects(adopted ?? forkPoint ?? branchOf(state.goal).head),
      ),
    merge: `Merge branch '${turn?.merged ?? base}' into ${branch}\n\n${summary}`,
  };
  return pushAndSync(session, { wording, commit: committer(session), isFromTurn: turn !== undefined });
}

export function committer(session: GoalRun): MakeCommit {
  const { state, repository, host, settings, secrets } = session;
  return async (tree, parents, words) => {
    const { goal } = state;
    const signsOff = settings['sign-off'] || hasSignOff(words);
    const message = ({ name, email }: Identity): string => {
      const people = { coAuthor: host.coAuthor(goal), signOff: signsOff ? `${name} <${email}>` : undefined };
      return secrets.mask(commitMessage(goal, secrets.mask(words), people));
    };
    const signer = await host.signer(goal);
    const scratchRef = `${settings['state-refs'].replace(/\/$/, '')}-unsigned/${goal.id}`;
    const signed = signer && (await signCommit(session, signer, scratchRef, { tree, parents, message }));
    if (signed) return signed;
    if (signer && settings['sign-commits'])
      throw new Halt(
        'invalid_settings',
        `\`sign-commits\` is on, and ${ONLY_BOTS} The work is kept as a patch in the state.`,
      );
    if (signer || settings['sign-commits'])
      state.apply({ type: 'caution_noted', text: `The commits should be signed, and are not. ${ONLY_BOTS}` });
    return repository.commit(tree, parents, message(repository.identity));
  };
}

/** Pushes a revert with git's own form of message, which linters of commit messages let through. */
export async function pushRevert(run: GoalRun, commit: string, note: string): Promise<void> {
  const subject = await run.repository.git(['log', '-1', '--format=%s', commit]);
  await pushWork(run, '', undefined, `Revert "${subject}"\n\n${note}`);
}
