/** Text as one shell word, in which nothing is expanded. */
export function quote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** A relative path as one shell word, which no program takes for an option. */
export function quotePath(path: string): string {
  return quote(path.replace(/^-/, './-'));
}
