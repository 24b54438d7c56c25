import { mark, QUOTE, visibleComment } from '../../lib/text/markdown.ts';
import { afterPrefix } from './invocation.ts';

export type FoundCommand =
  /** `words` follow the prefix, and `preamble` is what the comment says before it. */
  | { words: string; preamble: string }
  /** Why words that may be meant as a command are not obeyed. */
  | { doubt: string };

const INTRODUCES_EXAMPLE =
  /\b(?:type|write|comment|post|say|run|use|example|e\.g\.|like (?:this|so))[^.\n]{0,40}[:：]$/i;
const INSIDE_HTML_CODE = /<(pre|code|blockquote)>(?![\s\S]*<\/\1>)/i;

/** The command in a comment: at its start, or at the start of a later line that is neither quoted nor code. */
export function findCommand(body: string, prefix: string): FoundCommand | undefined {
  const atStart = afterPrefix(body, prefix);
  if (atStart !== undefined) return { words: visibleComment(atStart), preamble: '' };
  if (!body.normalize('NFKC').toLowerCase().includes(prefix.toLowerCase())) return undefined;

  const { text, prose } = mark(visibleComment(body));
  const lines = [...text.matchAll(/^.+$/gm)].filter(([line]) => afterPrefix(line, prefix) !== undefined);
  const kindAt = (line: RegExpExecArray): string => prose.charAt(line.index + line[0].search(/\S/));
  const [first, second] = lines.filter((line) => /[/／]/.test(kindAt(line)));
  if (second) return { doubt: 'That comment has more than one command. Post each as a comment of its own.' };
  if (first) {
    const preamble = text.slice(0, first.index).trim();
    const isShown =
      /^(?: {4}|\t)/.test(first[0]) || INSIDE_HTML_CODE.test(preamble) || INTRODUCES_EXAMPLE.test(preamble.slice(-100));
    return isShown
      ? { doubt: 'That command looks like an example. If you meant it, post it as a comment of its own.' }
      : { words: afterPrefix(text.slice(first.index), prefix) ?? '', preamble };
  }
  if (lines.some((line) => kindAt(line) === QUOTE))
    return { doubt: 'That command is shown as part of the quotation above it. If you meant it, leave a blank line.' };
  const isInSentence = [...prose.matchAll(/(?<=\s)[/／]/g)].some(({ index }) =>
    afterPrefix(prose.slice(index, index + prefix.length + 20).split('\n')[0] ?? '', prefix),
  );
  return isInSentence
    ? { doubt: '`/goal` is a command only at the start of a line. If you meant one, post it that way.' }
    : undefined;
}
