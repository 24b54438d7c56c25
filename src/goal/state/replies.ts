import type { ChangeRequest, Goal } from './goal.ts';
import type { Notice } from './notice.ts';
import type { Proof } from './proof/evidence.ts';
import type { Reply } from './turn.ts';

/** The worker's latest reply to a request. */
export function replyTo({ label }: ChangeRequest, { journal }: Goal): Reply | undefined {
  return journal.flatMap(({ replies = [] }) => replies).findLast(({ request }) => request === label);
}

/** What is posted for `requests`. `changed` are the labels of those whose file has changed. */
export function repliesTo(
  requests: readonly ChangeRequest[],
  goal: Goal,
  { commit, verdict }: Proof,
  changed: readonly string[],
): Notice[] {
  return requests.flatMap((request): Notice[] => {
    const { label, place } = request;
    const { outcome, text, rule } = replyTo(request, goal) ?? {};
    const needsNone = outcome === 'noted' || (!place && !text);
    if (needsNone && !rule) return [];
    const named = new RegExp(`\\b${label}\\b`, 'i');
    const evidence = verdict?.criteria?.find(({ requirement }) => named.test(requirement))?.evidence;
    const reply = {
      comment: place?.comment,
      path: place?.path,
      commit,
      hasChanged: changed.includes(label),
      // A thread that the worker passed over still hears what became of it.
      account: text || (evidence ? '' : (goal.journal.at(-1)?.summary ?? '')),
      evidence,
      rule,
      // Git has to agree that something was done, and a proposed rule has to stay in sight.
      isMet: outcome === 'done' && place?.commit !== commit && !rule,
    };
    const thread = place?.pull ?? goal.display.pullRequest?.number;
    return [{ key: `${goal.origin}/${label}`, thread, kind: 'reply', reply }];
  });
}

/** The lines for `AGENTS.md` that this goal's replies have proposed, for a model that meets "add that rule". */
export function describeProposedRules(goal: Goal): string | undefined {
  const rules = goal.requests
    .filter(({ state }) => state === 'answered')
    .flatMap((request) => replyTo(request, goal)?.rule ?? []);
  if (rules.length === 0) return undefined;
  return `These lines were proposed to a reviewer for AGENTS.md, the latest last. One belongs there, word for word, only once a maintainer has accepted it:\n- ${rules.join('\n- ')}`;
}
