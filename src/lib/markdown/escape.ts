import type { BlockContent } from 'mdast';
import { clip, clipMiddle } from '../text/clip.ts';
import { BREAK, harmless, printable, unlink } from './inert.ts';
import { codeBlockNode, inertNodes, type LineRules, write } from './tree.ts';

function oneLine(text: string, limit: number): string {
  return harmless(
    clip(
      harmless(text.slice(0, limit * 4))
        .replace(/\s+/g, ' ')
        .trim(),
      limit,
    ),
  );
}

function literal(text: string): string {
  return unlink(text).replace(/[\\`*_[\]<>&|~$]/g, '\\$&');
}

/** Nothing can be escaped between backticks, so code that could end a span or a cell, or forge a marker, goes in a tag. */
function span(text: string): string {
  return /[`|]|<!--/.test(text) || text.trim() === '' ? `<code>${literal(text)}</code>` : `\`${text}\``;
}

/** Code spans are the only markup that survives. */
function words(line: string): string {
  // A list of names that was cut short may have lost its last backtick.
  const isCutInSpan = line.endsWith('…') && line.split('`').length % 2 === 0;
  const escaped = (isCutInSpan ? `${line}\`` : line)
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? span(part) : literal(part) || BREAK))
    .join('');
  return escaped.replace(/^\u200b(?=`|<code>)|(?<=`|<\/code>)\u200b$/g, '');
}

/** Plain text, for a table cell, a heading or a list item. */
export function inline(text: string, limit = 300): string {
  return words(oneLine(text, limit))
    .replace(/^[#+=/-]|#$/g, '\\$&')
    .replace(/^(\d+)([.)])/, '$1\\$2');
}

export function code(text: string, limit = 200): string {
  return span(oneLine(text, limit));
}

export function fenced(text: string, limit = 3000, language = 'text'): string {
  return write(codeBlockNode(clipMiddle(text, limit).trimEnd(), language));
}

/** Someone else's Markdown. Its code, tables, lists and links render. Mentions, closing words, HTML and images do nothing. */
export function prose(markdown: string, limit: number, rules?: LineRules): string {
  return write(...inertNodes(printable(clip(markdown, limit)), rules));
}

/** The same, set apart from Goalkeeper's words. */
export function quote(markdown: string, limit = 2000): string {
  return write({ type: 'blockquote', children: inertNodes(printable(clip(markdown, limit))) as BlockContent[] });
}

/** For a title or a commit message, where GitHub reads mentions, references and `[skip ci]`, but no Markdown. */
export function plainLine(text: string, limit: number): string {
  return unlink(oneLine(text, limit)).replace(
    /\[(?=(?:skip|ci|no|actions) )|(?<=^[\w-]+)(?<=-by|-checks)(?=:)/gi,
    `$&${BREAK}`,
  );
}

/** Lets escaped text link to the goal's own issue again and, if it `mayClose` it, say so. */
export function withOwnIssue(escaped: string, issue: number | undefined, mayClose: boolean): string {
  const keyword = mayClose ? `(?:\\b[cfr]${BREAK}[a-z]+:? )?` : '';
  const reference = new RegExp(`${keyword}(?<![^\\s(])\\\\?#${BREAK}${issue}(?![\\w${BREAK}])`, 'gi');
  return issue === undefined ? escaped : escaped.replace(reference, (found) => found.replaceAll(BREAK, ''));
}

export function logText(text: string): string {
  return inertInLogs(harmless(text));
}

/** The runner obeys `::name::` at the start of a line and `##[name]` anywhere in one. */
export function inertInLogs(text: string): string {
  return text.replaceAll('##[', '# #[').replace(/^([^\S\r\n]*):(?=:)/gm, '$1: ');
}
