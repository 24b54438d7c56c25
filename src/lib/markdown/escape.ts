import { clip, clipMiddle } from '../text/clip.ts';

/** Invisible, and enough to stop GitHub and the runner from recognising a pattern. */
const BREAK = '\u200b';
const CLOSING_KEYWORD = /\b(clos|fix|resolv)(?=(?:e[sd]?)?\b[^\n]{0,3}?\s*\S{0,200}?(?:#|gh-|issues\/|pull\/)\d)/gi;

/** Printable, with no phrase that closes an issue, even from a commit message. */
function harmless(text: string): string {
  return printable(text).replace(CLOSING_KEYWORD, (word) => `${word[0]}${BREAK}${word.slice(1)}`);
}

/** No control characters, which a terminal would obey, and no reordering of text. */
export function printable(text: string): string {
  return text
    .toWellFormed()
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, '\n')
    .replace(/(?![\n\t])\p{Cc}|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

function unlink(text: string): string {
  return text.replace(/@(?=\S|$)|#(?=\d|$)|\bgh(?=-\d)|:(?=\/\/)|\bwww(?=\.)/gi, `$&${BREAK}`);
}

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

function span(text: string): string {
  return /[`|]|<!--/.test(text) || text.trim() === '' ? `<code>${literal(text)}</code>` : `\`${text}\``;
}

/** Code spans are the only markup that survives. */
function words(line: string): string {
  const escaped = line
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? span(part) : literal(part) || BREAK))
    .join('');
  return escaped.replace(/^\u200b(?=`|<code>)|(?<=`|<\/code>)\u200b$/g, '');
}

/** Text for a table cell, a heading or a list item. */
export function inline(text: string, limit = 300): string {
  return words(oneLine(text, limit))
    .replace(/^[#+=/-]|#$/g, '\\$&')
    .replace(/^(\d+)([.)])/, '$1\\$2');
}

export function code(text: string, limit = 200): string {
  return span(oneLine(text, limit));
}

/** Someone else's words, set apart from Goalkeeper's. Their lists stay lists. */
export function quote(text: string, limit = 2000): string {
  const lines = harmless(clip(text.trim(), limit))
    .replace(/\n\s*\n/g, '\n\n')
    .split('\n')
    .slice(0, 60);
  return lines
    .map((line) => {
      const [, bullet = '', rest = ''] = /^\s*((?:[-*]|\d{1,2}\.) (?=\S))?(.*)$/s.exec(line) ?? [];
      return `> ${bullet}${rest.trim() === '' ? '' : inline(rest, limit)}`.trimEnd();
    })
    .join('\n');
}

export function fenced(text: string, limit = 3000): string {
  const body = harmless(clipMiddle(text, limit))
    .replace(/`{3,}/g, (run) => run.split('').join(BREAK))
    .replaceAll('<!--', `<!${BREAK}--`)
    .trimEnd();
  return `\`\`\`text\n${body.replace(/^(?=\s*\/[a-z]+(?:\s|$))/gim, BREAK)}\n\`\`\``;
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
