export interface Rule {
  name: string;
  needs: string[];
  recipe: string;
}

export function hasTarget(source: string, name: string): boolean {
  return new RegExp(`^${RegExp.escape(name)} *:`, 'm').test(source);
}

/** The ordinary rules, with simple variables filled in and each recipe as shell text. */
export function rulesIn(source: string): Rule[] {
  const variables = new Map([...source.matchAll(/^(\w+) *[:?]?= *(.*)$/gm)].map(([, name, value]) => [name, value]));
  const expanded = source.replace(
    /\$[({](\w+)[)}]/g,
    (_, name: string) => variables.get(name) ?? (name === 'MAKE' ? 'make' : ''),
  );
  return [...expanded.matchAll(/^([\w./-]+) *:(?!=)(.*)((?:\n\t.*)*)/gm)]
    .map(([, name = '', needs = '', recipe = '']) => ({
      name,
      needs: needs.split(/\s+/).filter(Boolean),
      recipe: recipe.replace(/^\t\s*[@+]/gm, ''),
    }))
    .filter(({ name }) => !name.startsWith('.'));
}
