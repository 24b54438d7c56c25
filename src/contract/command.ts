import type { Amounts } from '../budget/limits.ts';
import { misspelt } from '../text/nearest.ts';
import { parseGrant } from './amounts.ts';

export type Command =
  | { kind: 'status' | 'help' | 'check' }
  | { kind: 'pause' | 'clear' }
  | { kind: 'approve' }
  | { kind: 'objective' | 'set' | 'edit' | 'start' | 'draft' | 'side'; text: string }
  | { kind: 'follow'; file: string; text: string }
  | { kind: 'resume'; grant: Partial<Amounts>; hint: string }
  | { kind: 'unclear'; suggestion?: string };

const BARE_VERBS = new Map<string, 'status' | 'help' | 'pause' | 'clear' | 'approve' | 'check'>([
  ['status', 'status'],
  ['help', 'help'],
  ['pause', 'pause'],
  ['approve', 'approve'],
  ['check', 'check'],
  ['clear', 'clear'],
  ['stop', 'clear'],
  ['cancel', 'clear'],
  ['reset', 'clear'],
]);
const VERBS = [...BARE_VERBS.keys(), 'resume', 'start', 'set', 'edit', 'follow', 'draft', 'side'];
const COURTESY = /^(?:[^\p{L}\p{N}]|(?:please|pls|now|it|this|that|thanks|thank you|thx|the|goal|for now)\b)*$/iu;
const CHATTER = /^(?:looks good(?: to me)?|lgtm|ok(?:ay)?|yes|no|go|go on|go ahead|continue|retry|done|ship it)\W*$/i;

/**
 * Reads the words after `/goal`. Many verbs also open a sentence, so the reading depends on whether the thread has an
 * unfinished goal; where it stays in doubt, the result is a question and never a change.
 */
export function parseCommand(input: string, hasUnfinishedGoal: boolean): Command {
  if (input === '') return { kind: 'status' };
  const [, word = '', rest = ''] = /^(\S+)\s*([\s\S]*)$/.exec(input) ?? [];
  const verb = word.toLowerCase().replace(/^--?|[.,!?。]+$|(?<=^draft|^side)[:：]$/g, '');
  const alone = COURTESY.test(rest.slice(0, 200));

  const bare = BARE_VERBS.get(verb);
  const isHarmless = bare === 'pause' || bare === 'status' || bare === 'help';
  if (bare && (alone || (isHarmless && hasUnfinishedGoal))) return { kind: bare };
  if (verb === 'resume' && (hasUnfinishedGoal || alone || /^\$?\d/.test(rest))) {
    return { kind: 'resume', ...parseGrant(alone ? '' : rest) };
  }
  if (verb === 'start' && (alone || /^\S+ *\n|^\S+ +[\w ]{3,12}[:：]/.test(input))) {
    return { kind: 'start', text: alone ? '' : rest };
  }
  if (verb === 'draft' || verb === 'side') return { kind: verb, text: rest };
  if (verb === 'set' && !/^up\b/i.test(rest)) return { kind: 'set', text: rest };
  if (verb === 'edit' && (hasUnfinishedGoal || rest === '')) return { kind: 'edit', text: rest };
  const followed = /^(?:`([^`\n]+)`|"([^"\n]+)"|(\S+)|([^\n]+\.(?:md|json))|) *(?:\n([\s\S]*))?$/i.exec(rest);
  if (verb === 'follow' && followed) {
    const file = followed.slice(1, 5).find(Boolean) ?? '';
    return { kind: 'follow', file: file.replaceAll('\\', '/').replace(/^\.?\//, ''), text: followed[5]?.trim() ?? '' };
  }

  const suggestion = bare ? verb : misspelt(verb, VERBS);
  const isSlip = (suggestion !== undefined && alone) || CHATTER.test(input) || COURTESY.test(input.slice(0, 200));
  return hasUnfinishedGoal || isSlip ? { kind: 'unclear', suggestion } : { kind: 'objective', text: input };
}
