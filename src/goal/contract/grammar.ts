/** Verbs that open an order to a programmer, as a regular expression source. */
export const IMPERATIVE =
  'add|address|allow|avoid|build|bump|call|change|check|clean|convert|cover|create|cut|delete|deprecate|disable|document|drop|enable|ensure|expose|extract|find|finish|fix|get|give|handle|implement|improve|include|inline|introduce|investigate|keep|let|make|mention|merge|migrate|move|optimi[sz]e|port|prevent|put|raise|rebase|reduce|refactor|remove|rename|replace|resolve|restore|return|reuse|revert|rewrite|round|set|show|simplify|sort|speed|split|stop|support|switch|throw|try|turn|undo|update|upgrade|use|validate|wrap|write';

const DETERMINER = /^(?:the|an?|all|any|every|each|our|its|their|this|that|these|those|some|both)$/i;
const IS_IMPERATIVE = new RegExp(`^(?:${IMPERATIVE}|please|only|just|do|don['’]t|never)$`, 'i');
const NAME_IN_CODE = /^[`"'$-]|\w[._/]\w|\p{Ll}\p{Lu}|^\p{Lu}{2,}/u;
const FINITE_VERB =
  /\b(?:should|must|is|are|has|have|does|can|will|needs?|pass(?:es)?|fails?|works?|returns|includes|exits|succeeds)\b/i;
const NEXT_CLAUSE = /\b(?:to|when|if|that|so|which|unless|until|after|before|where|because|and)\b|[,.;:](?: |$)|\n/i;

/**
 * Whether the words after a command's verb are that verb's object, as in "set the timeout to 30 s", and not an objective
 * of their own, as in "set Fix the timeout" or "set the build is green".
 */
export function isObjectOfVerb(rest: string): boolean {
  const line = rest.slice(0, 300);
  const [first = '', second = ''] = line.split(/\s+/);
  const [clause = ''] = line.replace(/^that /i, '').split(NEXT_CLAUSE);
  if (IS_IMPERATIVE.test(first) || /[:：]$/.test(first) || FINITE_VERB.test(clause)) return false;
  if (NAME_IN_CODE.test(first)) return true;
  if (!/^[a-z]/.test(first)) return /^\S+ (?:header )?to /.test(line);
  if (DETERMINER.test(first)) return true;
  return !DETERMINER.test(second) && /^(?:\S+ ){1,4}(?:to|as|on|in|for|from|by|when|after|so) /.test(line);
}
