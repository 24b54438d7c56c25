/**
 * What follows `prefix` at the start of a comment, or `undefined` if the comment is no command.
 * This file has no imports, so that a job for an unrelated comment can end at once.
 */
export function afterPrefix(body: string, prefix: string): string | undefined {
  const text = body.replace(/^[\s\u200b-\u200f\u2060]+/, '');
  if (text.slice(0, prefix.length).normalize('NFKC').toLowerCase() !== prefix.toLowerCase()) return undefined;
  const rest = text.slice(prefix.length).replace(/^-(?=draft(?![\w-]))/i, ' ');
  // Chinese needs no space after the command.
  return /^(?:$|\s|[:：](?!\/)|\p{sc=Han})/u.test(rest) ? rest.replace(/^[:：]/, '').trim() : undefined;
}

/** The prefix is a setting, which is not known yet, so any word that starts with a slash may be one. */
export function mayBeCommand(body: string): boolean {
  return /(?:^|[\s\u200b-\u200f\u2060])[/／]\S/.test(body);
}
