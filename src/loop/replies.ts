import type { Proof } from '../goal/evidence.ts';
import type { Notice } from '../goal/goal.ts';
import { accountOf, withState } from '../goal/requests.ts';
import type { Run } from './run.ts';

/** Queues a reply for each review thread that an accepted claim covers. Whether its file changed comes from git. */
export async function answerRequests({ holding, repository }: Run, { commit, verdict }: Proof): Promise<void> {
  const { requests, journal, origin } = holding.goal;
  const open = requests.filter(({ state }) => state === 'delivered');
  const notices: Notice[] = [];
  for (const request of open) {
    if (!request.place) continue;
    const { pull, comment, path, commit: reviewed } = request.place;
    const [before, after] = await Promise.all([reviewed, commit].map((at) => repository.resolve(`${at}:${path}`)));
    const named = new RegExp(`\\b${request.label}\\b`, 'i');
    const evidence = verdict?.criteria?.find(({ requirement }) => named.test(requirement))?.evidence;
    const account = accountOf(request, journal) ?? (evidence ? '' : (journal.at(-1)?.summary ?? ''));
    const reply = { comment, path, commit, hasChanged: before !== after, account, evidence };
    notices.push({ key: `${origin}/${request.label}`, thread: pull, reply });
  }
  holding.update({
    requests: withState(holding.goal.requests, open, 'answered'),
    outbox: [...holding.goal.outbox, ...notices],
  });
}
