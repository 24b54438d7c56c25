import { createHash } from 'node:crypto';

/** What `doctor` tries the state's refs and the dispatch with. No goal can have it. */
export const PROBE_ID = 'doctor.probe';

export function isGoalId(text: string): boolean {
  return /^(?:review\.)?\w[\w-]*$/.test(text);
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

/** A plain name is its own id. Any other gets a digest too, to clash with no name and no issue's number. */
export function idForName(name: string): string {
  const folded = name.normalize('NFC').trim().toLowerCase();
  if (/^[a-z][\w-]{0,59}$/.test(folded)) return folded;
  const words =
    folded
      .match(/[a-z\d]+/g)
      ?.join('-')
      .slice(0, 40) ?? '';
  return `${/^[a-z]/.test(words) ? words : `n${words}`}-${digest(folded)}`;
}

/** The same objective always names the same goal. */
export function idForObjective(text: string): string {
  return `g${digest(text)}`;
}
