import type { CommandRules } from '../ecosystem.ts';
import type { Project, Script } from '../project.ts';

interface Rule {
  name: string;
  needs: string[];
  recipe: string;
}

export function hasTarget(source: string, name: string): boolean {
  return new RegExp(`^${RegExp.escape(name)} *:`, 'm').test(source);
}

/** The ordinary rules, with simple variables filled in and each recipe as shell text. */
function rulesIn(source: string): Rule[] {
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

export const commands: CommandRules = {
  tools: ['make'],
  scriptRunner: { programs: /^make$/, scripts },
  exists: async ([program, target], project) =>
    program === 'make' && target ? hasTarget(await project.read('Makefile'), target) : undefined,
};

/** The recipes of the targets, or of the first rule, each after those that it needs. */
async function scripts(
  targets: readonly string[],
  project: Project,
  resolve: (path: string) => string | undefined,
): Promise<Script[]> {
  const path = resolve('Makefile');
  const rules = rulesIn(path ? await project.read(path) : '');
  const named = (names: readonly string[]): Rule[] => rules.filter(({ name }) => names.includes(name));
  const seen = new Set<string>();
  const follow = ({ name, needs, recipe }: Rule): Script[] => {
    if (seen.has(name)) return [];
    seen.add(name);
    return [...named(needs).flatMap(follow), { id: `${path}#${name}`, text: recipe }];
  };
  return (targets.length > 0 ? named(targets) : rules.slice(0, 1)).flatMap(follow);
}
