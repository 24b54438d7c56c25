/** Invisible, and enough to stop GitHub and the runner from recognising a pattern. */
export const BREAK = '\u200b';
const CLOSING_KEYWORD = /\b(clos|fix|resolv)(?=(?:e[sd]?)?\b[^\n]{0,3}?\s*\S{0,200}?(?:#|gh-|issues\/|pull\/)\d)/gi;

/** No control characters, which a terminal would obey, and no reordering of text. */
export function printable(text: string): string {
  return text
    .toWellFormed()
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, '\n')
    .replace(/(?![\n\t])\p{Cc}|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Printable, with no phrase that closes an issue, even from a commit message. */
export function harmless(text: string): string {
  return printable(text).replace(CLOSING_KEYWORD, (word) => `${word[0]}${BREAK}${word.slice(1)}`);
}

/** GitHub finds mentions, references, addresses and alerts in the rendered text, so Markdown's escapes do not stop it. */
export function unlink(text: string): string {
  return text.replace(/@(?=\S|$)|#(?=\d|$)|\bgh(?=-\d)|:(?=\/\/)|\bwww(?=\.)|\[(?=!)/gi, `$&${BREAK}`);
}
