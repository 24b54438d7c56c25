/** Whether a workflow's `paths:` or `branches:` selects one of the names. The last pattern that matches a name decides. */
export function selectsAny(patterns: readonly string[], names: readonly string[]): boolean {
  try {
    const rules = patterns.map((pattern) => ({ selects: !pattern.startsWith('!'), regExp: toRegExp(pattern) }));
    return names.some((name) => rules.findLast(({ regExp }) => regExp.test(name))?.selects);
  } catch {
    // A pattern that cannot be read must not skip a check.
    return true;
  }
}

const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '?', '+': '+' };

/** GitHub's patterns are no usual globs: `?` and `+` repeat the character before them, and `**.js` crosses folders. */
function toRegExp(pattern: string): RegExp {
  const source = pattern
    .replace(/^!/, '')
    .replace(
      /(?<=^|\/)\*\*\/|\*\*|(\[[\w-]+\])|\\?(\W)/g,
      (token, range?: string, sign?: string) => WILDCARDS[token] ?? range ?? `\\${sign}`,
    );
  return new RegExp(`^${source}$`, 's');
}
