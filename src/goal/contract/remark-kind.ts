import { FENCE, mark, narrow, QUOTE, SPAN } from '../../lib/text/markdown.ts';
import { IMPERATIVE } from './words.ts';

/** What a person's words call for: nothing, an answer, or work. A statement does not say. */
export type RemarkKind = 'praise' | 'question' | 'request' | 'statement';

const PRAISE = new RegExp(
  [
    '(?<![\\p{L}\\p{N}])(?:nice(?:ly)?|good|great|neat|cool|awesome|excellent|perfect|beautiful|brilliant|lovely|love|elegant|wonderful|fantastic|amazing|superb|sweet|solid|fine|wow|yay|bravo|kudos|lgtm|sgtm|til|ack|ok(?:ay)?|thanks?|thx|ty|cheers|appreciated?|agreed?|approved?|makes sense|fair enough|fair|got it|understood|well done|ship it|i like|much (?:better|cleaner|clearer|simpler)|danke|merci|gracias|obrigad[oa]|grazie|super|gut|parfait|perfecto|спасибо|отлично)(?![\\p{L}\\p{N}])',
    '\\+1|:(?:\\+1|thumbsup|tada|heart|rocket|clap|100|shipit|sparkles|ok_hand|pray):',
    '[谢謝]{2}|感[谢謝]|不[错錯]|很好|很棒|好的|[赞讚]|ありがとう(?:ございます)?|いいですね|감사합니다|좋아요',
    '[👍👌👏🙌🙏🎉🚀💯❤😍✨🔥✅🙂😄😊]',
  ].join('|'),
  'giu',
);
const AROUND_PRAISE =
  /(?<![\p{L}\p{N}])(?:this|that|it|all|everything|the|an?|is|are|was|['’]s|looks?|looking|seems|sounds|works?|to|me|you|i|very|really|so|such|much|lot|and|for|now|here|too|overall|job|catch|find|one|idea|call|stuff|done|touch|approach|solution|your|(?<=(?:the|this|your|\0) )(?:report|review|help|fix|tests?|changes?|cleanup|refactor(?:ing)?|update|explanation|coverage|name)|fixing|explaining|quick|sehr|beaucoup|muchas)(?![\p{L}\p{N}])/giu;

const OPENER =
  '(?:(?:nit(?:pick)?|minor|optional|suggestion|question|q|also|and|but|so|then|just|hmm+|btw|curious)\\W+)*';
const ASKS_FOR_WORDS = new RegExp(
  `^${OPENER}(?:(?:can|could|would) you )?(?:please )?(?:explain|clarify|elaborate|describe|(?:tell|remind|walk|help) me)\\b(?!.* in (?:an?|the) (?:comment|doc|readme))`,
  'i',
);
const ASKS_FOR_WORK = new RegExp(
  `^${OPENER}(?:(?:can|could|would|will|shall) (?:you|we)\\b|(?:can|could) (?:this|it|that) be|(?:should|shouldn['’]t|mind|maybe|perhaps|let['’]?s|consider|don['’]t|do not|never)\\b|(?:how|what) about|why not|would(?:n['’]t)? it (?:be|make)|(?:${IMPERATIVE})\\b(?![-.(\\w]))`,
  'i',
);
const STATES_A_NEED =
  /\b(?:please|pls|should|must|needs? to|ha(?:s|ve) to|instead|prefer|rather|wrong|incorrect|broken|missing|typo)\b|^nit\b|[请請]/i;
const ASKS = new RegExp(
  `\\?[^\\p{L}\\p{N}]*$|[吗嗎呢]$|^${OPENER}(?:(?:why|what|how|where|which) (?:is|are|was|were|do|does|did)\\b|i wonder\\b)`,
  'iu',
);

/** Doubt counts as a request or a statement, so that no wish is taken for praise. */
export function remarkKind(text: string): RemarkKind {
  if (/^ *(?:`{3,}|~{3,})suggestion/m.test(text)) return 'request';
  const kinds = narrow(mark(text).prose)
    .replace(new RegExp(`${QUOTE}+`, 'g'), '')
    .replace(new RegExp(`[${SPAN}${FENCE}]+`, 'g'), 'code')
    .replace(/(?<!\S)@[\w-]+/g, '')
    .split(/(?<=[.!?])\s+|(?<=。)|\n/)
    .map((sentence) => sentence.replace(/^[\s*_,-]+/, '').trim())
    .filter(Boolean)
    .map(sentenceKind);
  const strongest = (['request', 'question', 'statement', 'praise'] as const).find((kind) => kinds.includes(kind));
  return strongest ?? 'statement';
}

function sentenceKind(whole: string): RemarkKind {
  const sentence = whole.length > 600 ? `${whole.slice(0, 300)} ${whole.slice(-300)}` : whole;
  const marked = sentence.replace(PRAISE, '\0');
  if (marked !== sentence && !/[\p{L}\p{N}?👎❌]/u.test(marked.replace(AROUND_PRAISE, ''))) return 'praise';
  // "Nice, but could you…" is read from where the praise ends.
  const rest = marked.includes('\0') ? marked.replace(/^[^,;]*\0[^,;]{0,20}[,;] */, '') : sentence;
  if (ASKS_FOR_WORDS.test(rest)) return 'question';
  if (ASKS_FOR_WORK.test(rest)) return 'request';
  if (ASKS.test(rest)) return 'question';
  return STATES_A_NEED.test(rest) ? 'request' : 'statement';
}
