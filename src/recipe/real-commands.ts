import { collect } from '../ecosystems/rules.ts';
import { projectAt } from '../git/project.ts';
import type { Repository } from '../git/repository.ts';
import { type SimpleCommand, simpleCommands } from '../lib/text/shell.ts';

const LOOKUPS = collect(({ commands }) => commands?.exists);
const LAUNCHERS = collect(({ commands }) => commands?.launcher);

/** Whether the repository is seen to have a command: as a script, a target, a file, a known tool, or in its own text. */
export async function isRealCommand(
  repository: Repository,
  commit: string,
  command: string,
  known: readonly string[],
): Promise<boolean> {
  const project = projectAt(repository, commit, await repository.files(commit));
  const isReal = async ({ text, assignments, words }: SimpleCommand): Promise<boolean> => {
    if (known.includes(text)) return true;
    for (const lookUp of LOOKUPS) {
      const exists = await lookUp([...assignments, ...words], project);
      if (exists !== undefined) return exists;
    }
    if (known.some((other) => programOf(other) === programOf(text))) return true;
    return (
      text.includes(' ') && (await repository.git(['grep', '-c', '-F', '-e', text, commit], { accept: [1] })) !== ''
    );
  };
  const parts = simpleCommands(command)?.filter(({ isNested }) => !isNested) ?? [];
  return parts.length > 0 && (await Promise.all(parts.map(isReal))).every(Boolean);
}

function programOf(command: string): string | undefined {
  return LAUNCHERS.reduce((rest, launcher) => rest.replace(launcher, ''), command).split(/\s/)[0];
}
