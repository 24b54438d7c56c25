import type { Goal } from '../state/goal.ts';

type Mask = (text: string) => string;

/** Keys of names in git and on GitHub. Such a name is no secret, and would be useless if masked. */
const IDENTIFIERS = new Set([
  'id',
  'key',
  'origin',
  'handled',
  'holder',
  'run',
  'nodeId',
  'url',
  'since',
  'activeSince',
  'day',
  'hosts',
  'trees',
  'base',
  'branch',
  'head',
  'commit',
  'merging',
  'adopted',
  'forkPoint',
  'provenCommit',
  'patch',
  'pack',
  'blob',
  'parent',
  'tree',
  'better',
  'status',
  'kind',
  'phase',
  'state',
  'outcome',
  'gate',
  'code',
  'fingerprint',
  'part',
  'topic',
  'unmergedBranches',
  'proposal',
  'request',
  'decision',
]);

/** The goal's text, which came from the thread or the repository, and is as public as the state. */
const STATED = new Set(['contract', 'stated', 'intent', 'objective']);

/** Keys of text that is only ever shown, or sent to a model. */
const PROSE = new Set([
  'text',
  'background',
  'questions',
  'feedback',
  'cautions',
  'notes',
  'note',
  'detail',
  'advice',
  'why',
  'output',
  'excerpt',
  'serviceError',
  'setupFailure',
  'pullRequestRefused',
  'evidence',
  'verdict',
  'roundTitle',
  'reply',
  'rule',
  'assumptions',
  'contests',
  'summary',
  'changedTests',
  'commitMessage',
  'title',
  'description',
  'message',
  'subject',
  'leftOut',
  'refusedHosts',
  'suggestion',
  'differences',
]);

/** The goal to store. `rest` masks what later runs act on, so it should change nothing that it does not have to. */
export function maskedForStore(goal: Goal, prose: Mask, rest: Mask): Goal {
  const keep: Mask = (text) => text;
  return maskValue(goal, rest, (key, outer) =>
    outer === keep || STATED.has(key) ? keep : PROSE.has(key) ? prose : outer,
  );
}

export function maskedForShow(goal: Goal, mask: Mask): Goal {
  return maskValue(goal, mask, () => mask);
}

function maskValue<Value>(value: Value, mask: Mask, maskAt: (key: string, outer: Mask) => Mask): Value {
  if (typeof value === 'string') return mask(value) as Value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => maskValue(item, mask, maskAt)) as Value;
  const entries = Object.entries(value).map(([key, item]: [string, unknown]) => [
    key,
    // A list under `after` has the ids of steps, and a text there is a command's output.
    IDENTIFIERS.has(key) || (key === 'after' && Array.isArray(item))
      ? item
      : maskValue(item, maskAt(key, mask), maskAt),
  ]);
  return Object.fromEntries(entries) as Value;
}
