import { lineAfter, lineBefore, narrow, split } from '../../../lib/text/markdown.ts';
import { misspelt } from '../../../lib/text/nearest.ts';
import { TASK } from '../labels.ts';
import { LISTED, type Section } from '../sections.ts';
import { words } from '../words.ts';
import { ambiguous, leadingAmounts, mentionsAmount, type Statement, statedAmounts, unreadable } from './amounts.ts';
import { limitInCondition } from './sections.ts';

const OPENING = new RegExp(
  [
    `(?<![a-z])(?<stop>${words.stopBefore})`,
    '(?<![a-z])(?<condition>stop (?:if|when|once):?)',
    `(?<![a-z])(?<bound>(?:(?:use|take|in|with) )?(?:${words.atMost}|(?:a )?(?:budget|limit)(?: of)?(?= )))`,
    `(?<![\\d.]|\\d,)(?=\\d[^\\n,;。]{0,20}${words.stopAfter})`,
  ].join('|'),
  'gi',
);
const JOINT =
  /(?<comma>[,;(、–—]| -)? ?(?:(?<=^|[^a-z])(?<word>and|or|but|then|otherwise|或者?|否[則则]|[並并]且?) ?)?(?:(?:then|else|just|please|[請请]|在) ?){0,3}$/i;
/** Signs that the sentence has a subject of its own, which a later verb may share. */
const MODAL =
  /\b(?:should|must|shall|will|would|can|could|needs? to|has to|so that|so it|does|did)(?:n['’]t)?\b|[應应][該该當当]|必[須须]/i;
const CAUSATIVE = /\b(?:make|let|have|teach|(?:change|update|get|want|tell|allow) .{1,40} to)\b|[讓让使]/i;
const DESCRIBES_LOOP =
  /^(?:if|when|whenever|on|once|while|for|in)\b|^(?:如果|[當当])|\b(?:retry|retries|poll|back off)\b/i;
/** The words so far are plainly the worker's task, or are said to the worker. */
const TO_WORKER = new RegExp(
  `^(?:please )?(?:fix|refactor|finish|work on|do (?:it|this)|keep (?:going|working|trying)|修[正復复])(?!.*\\b(?:so|to|should|not)\\b)|\\byou\\b|(?:${words.passes}|${words.exitsZero})$`,
  'i',
);
const QUALIFIED = /^(?:of (?!work|trying|effort)|per\b|each\b|an? \w+|old\b|ago\b|without\b|in a row|in the\b)/i;

const SPEAKS_OF_LIMIT = /\b(?:budget|limits?\W{0,2}:|yourself|no more than|turns? max|(?:limit|cap)\b.{0,40} turns)/i;

type Meaning = 'limit' | 'prose' | 'either';

interface Clause {
  /** The sentence up to the clause. */
  before: string;
  /** "Turns" is this tool's own word, whereas any program may count iterations or minutes. */
  isInTurns: boolean;
  /** "At most" says less than "stop after". */
  isBound: boolean;
}

/** Limits stated in a clause of their own. "Make the solver stop after 5 iterations" is a requirement. */
export function limitClauses({ body, isAboutProduct }: Section): Statement[] {
  const text = narrow(body.prose);
  const statements: Statement[] = [];
  const requirements = requirementLists(text);
  for (const match of text.matchAll(OPENING)) {
    const { condition, bound } = match.groups ?? {};
    const [stated = ''] = lineAfter(text, match.index + match[0].length).split(/[.!?] |。/, 1);
    const isMistyped = match.groups?.stop !== undefined && looksMistyped(stated);
    if (!mentionsAmount(stated) && !isMistyped) continue;
    const line = lineBefore(text, match.index);
    const sentence = line.split(/[.!?]["')*]* |。/).at(-1) ?? '';
    const before = sentence.replace(/^\s*\d{1,3}[.)] |^[^\p{L}\p{N}\p{Cc}]+|[*_]+$/gu, '');
    const isInTurns = /^[^,;]{0,30}?(?:[\d ]turns?\b|[輪轮]|回合)/i.test(stated);
    const isListed = requirements.has(match.index - line.length);
    if (TASK.test(line) ? !isInTurns || before.length > 4 : isListed || (isAboutProduct && !isInTurns)) continue;
    const meaning = meaningOf({ before: TASK.test(line) ? '' : before, isInTurns, isBound: bound !== undefined });
    if (meaning === 'prose') continue;

    const { amounts, rest } = condition
      ? { amounts: limitInCondition(stated) ?? {}, rest: '' }
      : leadingAmounts(stated);
    if (Object.keys(amounts).length === 0) {
      const isUnread = !condition && !bound && (isMistyped || mentionsAmount(stated.split(' ', 5).join(' ')));
      if (isUnread && meaning === 'limit') throw unreadable(match[0] + stated);
      continue;
    }
    const goesOn = bound
      ? /^[\p{L}\p{N}]/u.test(rest) && !/^(?:please|total|in total)\b/i.test(rest)
      : QUALIFIED.test(rest);
    if (goesOn && (!isInTurns || /^(?:of|per|each)\b/i.test(rest))) continue;
    if (meaning === 'either') throw ambiguous(match[0] + stated);
    const length = match[0].length + stated.trimEnd().length - (rest === '.' ? 0 : rest.length);
    const joint = JOINT.exec(sentence)?.[0].length ?? 0;
    statements.push({ amounts, source: body.text.slice(match.index - joint, match.index + length).trim() });
  }
  return statements;
}

/** Sentences that say nothing but a limit, in whatever order: "5 turns max", "The budget is $3". */
export function limitSentences({ body, isAboutProduct }: Section): Statement[] {
  if (isAboutProduct) return [];
  return split({ text: body.text, prose: narrow(body.prose) }, /(?<=[.!] |[\n。])/g).flatMap(({ text, prose }) => {
    if (prose.length > 200 || LISTED.test(prose) || !SPEAKS_OF_LIMIT.test(prose)) return [];
    const { amounts, rest } = statedAmounts(prose.replace(/!$/, ''));
    return rest === '' && Object.keys(amounts).length > 0 ? [{ amounts, source: text }] : [];
  });
}

function meaningOf({ before, isInTurns, isBound }: Clause): Meaning {
  const joint = JOINT.exec(before);
  const { comma, word } = joint?.groups ?? {};
  const start = before.slice(0, joint?.index).trim();
  if (start === '' || /^(?:you(?: \w+){0,2}|(?:note|limits?|constraints?|rules?|important)\W+)$/i.test(start))
    return 'limit';
  const isToWorker = TO_WORKER.test(start);
  if (isBound)
    return (isInTurns && comma && !MODAL.test(start)) || (isToWorker && (comma || isInTurns)) ? 'limit' : 'prose';
  if (!comma && !word) {
    if (isToWorker && isInTurns) return 'limit';
    return isInTurns && !MODAL.test(start) && !CAUSATIVE.test(start) && !/\b(?:to|not)$/i.test(start)
      ? 'either'
      : 'prose';
  }
  const isAlternative = /^(?:or|otherwise|或|否)/i.test(word ?? '');
  if (isToWorker) return 'limit';
  if (MODAL.test(start)) {
    if (isInTurns) return comma || isAlternative ? 'limit' : 'either';
    return comma && isAlternative ? 'either' : 'prose';
  }
  if (isInTurns) return 'limit';
  if (CAUSATIVE.test(start)) return comma ? (isAlternative ? 'limit' : 'either') : 'prose';
  return comma && !DESCRIBES_LOOP.test(start) ? 'limit' : 'either';
}

/** A number with no unit, with one that no resource has, or with a slip such as "3 rouds". */
function looksMistyped(stated: string): boolean {
  const match = /^ *\d[\d.,]{0,15}k?(?: ?(?<unit>[a-z]+)|\.? *$)/i.exec(stated);
  const unit = match?.groups?.unit?.toLowerCase();
  if (!unit) return match !== null;
  return (
    /^(?:days?|seconds?|secs?)$/.test(unit) || !!misspelt(unit, ['turns', 'rounds', 'iterations', 'tokens', 'minutes'])
  );
}

/** Where the lines start that go on from an opening such as "The poller should:". */
function requirementLists(text: string): Set<number> {
  const starts = new Set<number>();
  let isOpen = false;
  for (const { index, 0: line } of text.matchAll(/[^\n]+/g)) {
    const isListed = LISTED.test(line);
    if (isListed && isOpen) starts.add(index);
    if (!isListed) isOpen = line.trimEnd().endsWith(':') && MODAL.test(line) && !/\byou\b/i.test(line);
  }
  return starts;
}
