import { type ParsedFile, parseFile } from './parse-file.ts';
import { lineFinder, outermost, type Span } from './tree.ts';

export interface AddedComments {
  comments: { line: number; text: string }[];
  /** The file as it would have been written without them. */
  without: string;
}

/** `source` with spaces in the place of the spans, which are in order. */
export function blankOut(source: string, spans: readonly Span[]): string {
  const pieces = spans.map(({ start, end }, index) => {
    const kept = source.slice(spans[index - 1]?.end ?? 0, start);
    return kept + source.slice(start, end).replace(/[^\r\n]/g, ' ');
  });
  return pieces.join('') + source.slice(spans.at(-1)?.end ?? 0);
}

/** `source` without the spans, which are in order, and without the white space that a formatter would object to. */
function takeOut(source: string, spans: readonly Span[]): string {
  const pieces = spans.map(({ start }, index) => source.slice(spans[index - 1]?.end ?? 0, start));
  return [...pieces, source.slice(spans.at(-1)?.end ?? 0)]
    .join('\0')
    .replace(/^[ \t]*\0[ \t\0]*\r?\n/gm, '')
    .replace(/(?<![ \t])[ \t]*\0[ \t\0]*$|\0[ \t]?/gm, '');
}

function commentsIn({ root, language }: ParsedFile, source: string): Span[] {
  const commentNodes = language.isComment ? outermost(root, language.isComment) : [];
  const isApart = ({ start }: Span): boolean => !commentNodes.some((outer) => outer.start < start && start < outer.end);
  const isShebang = ({ start }: Span): boolean => start === 0 && source.startsWith('#!');
  const comments = (root.comments ?? []).filter((comment) => isApart(comment) && !isShebang(comment));
  return [...comments, ...commentNodes].sort((a, b) => a.start - b.start);
}

/** A comment with the code that it may speak of: the rest of its line, or the next line if it stands alone. */
function inContext(source: string, { start, end }: Span): string {
  const ahead = source.slice(source.lastIndexOf('\n', start) + 1, start).trim();
  return ahead + source.slice(start, end).trim() + (ahead ? '' : /^\s*(.*)/.exec(source.slice(end))?.[1]?.trim());
}

/** The comments that `after` has and `before` lacks. `undefined` if `after` cannot be parsed. */
export async function addedComments(
  path: string,
  before: string | undefined,
  after: string,
): Promise<AddedComments | undefined> {
  const oldSource = before ?? '';
  const oldFile = await parseFile(path, oldSource);
  const newFile = await parseFile(path, after);
  if (!newFile) return undefined;
  const oldComments = oldFile ? commentsIn(oldFile, oldSource) : [];
  const textIn = (source: string, { start, end }: Span): string => source.slice(start, end).replaceAll('\r', '').trim();
  const added = new Set(commentsIn(newFile, after));
  const unmatched = new Set(oldComments);
  // Of several comments with one text, those that are still beside the same code are the old ones.
  for (const keyOf of [inContext, textIn]) {
    const oldByKey = Map.groupBy(unmatched, (comment) => keyOf(oldSource, comment));
    for (const comment of added) {
      const match = oldByKey.get(keyOf(after, comment))?.pop();
      if (!match) continue;
      unmatched.delete(match);
      added.delete(comment);
    }
  }
  const lineAt = lineFinder(after);
  return {
    comments: Array.from(added, (comment) => ({ line: lineAt(comment.start), text: textIn(after, comment) })),
    without: takeOut(after, [...added]),
  };
}
