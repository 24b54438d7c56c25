/** The start of `text`, in at most `limit` UTF-16 units. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, Math.max(0, limit - 1)).toWellFormed()}…`;
}

/** The start and the end of `text`, where the cause and the summary of a failure usually are. */
export function clipMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const gap = `\n[… ${text.length - limit} characters left out …]\n`;
  const space = Math.max(0, limit - gap.length);
  const start = Math.floor(space / 3);
  return (text.slice(0, start) + gap + text.slice(text.length - (space - start))).toWellFormed();
}

export function listSome(items: readonly string[], most = 10): string {
  const more = items.length > most ? ` and ${items.length - most} more` : '';
  return (
    items
      .slice(0, most)
      .map((item) => `\`${clip(item, 200)}\``)
      .join(', ') + more
  );
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}
