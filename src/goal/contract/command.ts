import { InputError } from '../../lib/errors/errors.ts';
import { misspelt } from '../../lib/text/nearest.ts';
import type { Amounts } from '../budget/limits.ts';
import { parseGrant } from './limits/stated.ts';

export type Command =
  | { kind: 'status' | 'help' | 'check' | 'spend' }
  /** `fix` has the limits that were stated for it. */
  | { kind: 'doctor'; fix?: Partial<Amounts> }
  | { kind: 'clear' }
  /** `text` is all that was said, where that is more than the verb. */
  | { kind: 'pause'; text?: string }
  | { kind: 'approve' }
  /** `verb` is the command that its first word could have meant. `command` applies if triage finds that it was meant. */
  | { kind: 'objective'; text: string; verb?: string; command?: { kind: 'set' | 'edit'; text: string } }
  | { kind: 'set' | 'edit' | 'start' | 'draft' | 'side'; text: string }
  /** `text` says what to look at. */
  | { kind: 'review'; text: string }
  /** `otherwise` is the objective that was meant if there is no such file. */
  | { kind: 'follow'; file: string; text: string; otherwise?: string }
  | { kind: 'resume'; grant: Partial<Amounts>; hint: string }
  /** A misspelt verb. */
  | { kind: 'unclear'; suggestion: string };

const BARE_VERBS = new Map<string, 'status' | 'help' | 'pause' | 'clear' | 'approve' | 'check' | 'doctor' | 'spend'>([
  ['status', 'status'],
  ['help', 'help'],
  ['pause', 'pause'],
  ['approve', 'approve'],
  ['check', 'check'],
  ['doctor', 'doctor'],
  ['spend', 'spend'],
  ['clear', 'clear'],
  ['stop', 'clear'],
  ['cancel', 'clear'],
  ['reset', 'clear'],
]);
const VERBS = [...BARE_VERBS.keys(), 'resume', 'start', 'set', 'edit', 'follow', 'draft', 'side', 'review'];
const COURTESY = /^(?:[^\p{L}\p{N}]|(?:please|pls|now|it|this|that|thanks|thank you|thx|the|goal|for now)\b)*$/iu;

/** The first word, and what follows it. */
interface Opening {
  input: string;
  verb: string;
  rest: string;
  /** Nothing but courtesy follows. */
  isAlone: boolean;
  /** A sign or a line break parts the verb from the rest, so the two are not one sentence. */
  isSetOff: boolean;
  hasUnfinishedGoal: boolean;
  isOnPull: boolean;
}

/**
 * Reads the words after `/goal`. Many verbs also open a sentence, so the meaning depends on whether the thread has an
 * unfinished goal, and whether it is a pull request. Whatever is no exact command is an objective, with every word kept.
 */
export function parseCommand(input: string, hasUnfinishedGoal: boolean, isOnPull = false): Command {
  if (input === '') return { kind: 'status' };
  const [, word = '', signs = '', gap = '', rest = ''] =
    /^(?:--?)?([a-z]+(?=[\s.,!?:;。，：！？—–]|$)|\S+)([.,!?:;。，：！？—–]*)(\s*(?:[-–—:]+\s+)?)([\s\S]*)$/i.exec(
      input,
    ) ?? [];
  // In "set.add() throws" the sign is part of a name.
  const isName = /^[.:]+$/.test(signs) && gap === '' && rest !== '';
  const opening: Opening = {
    input,
    verb: isName ? '' : word.toLowerCase(),
    // A list's first bullet belongs to the list.
    rest: /\n/.test(gap) ? gap.trimStart() + rest : rest,
    isAlone: COURTESY.test(rest.slice(0, 200)),
    isSetOff: signs !== '' || /[^ \t]/.test(gap),
    hasUnfinishedGoal,
    isOnPull,
  };
  const command = doctorFix(opening) ?? reviewCommand(opening) ?? bareCommand(opening) ?? commandWithText(opening);
  if (command) return command;

  const { verb, isAlone } = opening;
  if (VERBS.includes(verb)) return { kind: 'objective', text: input, verb };
  const suggestion = isAlone && misspelt(verb, VERBS);
  return suggestion ? { kind: 'unclear', suggestion } : { kind: 'objective', text: input };
}

/** For a caller that only sorts commands. The inbox meets an unreadable one too, and answers it in its turn. */
export function tryParseCommand(...given: Parameters<typeof parseCommand>): Command | undefined {
  try {
    return parseCommand(...given);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Only limits may follow, since "doctor fix the rota" is an objective. */
function doctorFix({ verb, rest }: Opening): Command | undefined {
  const words = verb === 'doctor' ? /^(?:--)?fix(?![\w-])[\s,:]*([\s\S]*)$/i.exec(rest)?.[1] : undefined;
  if (words === undefined) return undefined;
  const { grant, hint } = parseGrant(words);
  return COURTESY.test(hint.slice(0, 200)) ? { kind: 'doctor', fix: grant } : undefined;
}

/** On a pull request, no words after `review` can make it change code. Elsewhere they may name code to look at. */
function reviewCommand({ verb, rest, isAlone, isOnPull }: Opening): Command | undefined {
  if (verb !== 'review') return undefined;
  if (isAlone || /^(?:again|(?:th(?:is|e) )?(?:pr|pull request))\W*$/i.test(rest)) return { kind: verb, text: '' };
  return isOnPull ? { kind: verb, text: rest } : undefined;
}

function bareCommand({ input, verb, isAlone, isSetOff, hasUnfinishedGoal }: Opening): Command | undefined {
  const kind = BARE_VERBS.get(verb);
  if (!kind) return undefined;
  if (isAlone) return { kind };
  // "Reset: the counter keeps its value" is how an objective may be headed.
  if (!hasUnfinishedGoal && /^\w+[:：]/.test(input)) return undefined;
  // A stop with a reason may mean "not this way", so the goal is kept for a resume.
  const pauses = (kind === 'clear' && isSetOff) || (kind === 'pause' && (isSetOff || hasUnfinishedGoal));
  return pauses ? { kind: 'pause', text: input } : undefined;
}

function commandWithText({ input, verb, rest, isAlone, isSetOff, hasUnfinishedGoal }: Opening): Command | undefined {
  const isSentence = !isSetOff && DETERMINER.test(rest);
  switch (verb) {
    case 'resume': {
      const { grant, hint } = parseGrant(isAlone ? '' : rest);
      if (!hasUnfinishedGoal && hint !== '' && !/^\$?\d/.test(rest)) return undefined;
      return { kind: verb, grant, hint: isSentence && hint === rest ? input : hint };
    }
    case 'start':
      return isAlone || /^\S+ *\n|^\S+ +[\w ]{3,12}[:：]/.test(input)
        ? { kind: verb, text: isAlone ? '' : rest }
        : undefined;
    case 'draft':
      // A draft changes nothing until it is approved, so a draft is the safe meaning of "draft the release notes".
      return { kind: verb, text: isSentence ? input : rest };
    case 'side':
      return !isSetOff && /^(?:effects?|bar|panel|menu|nav\w*|by side)\b/i.test(rest)
        ? undefined
        : { kind: verb, text: rest };
    case 'set':
    case 'edit': {
      if (verb === 'edit' && !hasUnfinishedGoal && rest !== '') return undefined;
      const command = { kind: verb, text: rest };
      return !isSetOff && mayBeObject(rest) ? { kind: 'objective', text: input, verb, command } : command;
    }
    case 'follow':
      return followCommand(input, rest);
    default:
      return undefined;
  }
}

function followCommand(input: string, rest: string): Command | undefined {
  const found = /^(?:`([^`\n]+)`|"([^"\n]+)"|(\S+)|([^\n]+\.(?:md|json))|) *(?:\n([\s\S]*))?$/i.exec(rest);
  if (!found) return undefined;
  const [, inCode, inQuotes, word, phrase, text = ''] = found;
  const file = (inCode ?? inQuotes ?? word ?? phrase ?? '').replaceAll('\\', '/').replace(/^\.?\//, '');
  const mayBeProse = /^[\p{L}-]+\.?$/u.test(word ?? '') || /^(?:the|an?|our) | (?:in|of|from) /.test(phrase ?? '');
  return { kind: 'follow', file, text: text.trim(), otherwise: mayBeProse ? input : undefined };
}

const DETERMINER = /^(?:the|an?|all|any|every|each|our|its|their|this|that|these|those|some|both) /;
const NAME_IN_CODE = /^(?:[`"'$-]|\S*(?:\w[._/]\w|\p{Ll}\p{Lu})|\p{Lu}{2,})/u;
const NAME_AND_PREPOSITION = /^(?:[a-z]\S* (?:\S+ ){0,3}(?:to|as|on|in|for|from|by|when|after|so)|\S+ (?:header )?to) /;

/**
 * Whether the words after `set` or `edit` have the shape of that verb's object, as in "set the timeout to 30 s". Both
 * commands drop a goal's text, so such words go to triage. The verbs are English, and so are the sentences that they open.
 */
function mayBeObject(rest: string): boolean {
  const line = rest.slice(0, 300);
  if (/^\S*[:：](?:\s|$)/.test(line)) return false;
  if (DETERMINER.test(line) || NAME_IN_CODE.test(line) || /^up\b/i.test(line)) return true;
  return !DETERMINER.test(line.replace(/^\S+ /, '')) && NAME_AND_PREPOSITION.test(line);
}
