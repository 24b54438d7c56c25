import type { Repository } from '../git/repository.ts';

const SCRIPT = /^(?:npm|pnpm|yarn|bun) +(?:run(?:-script)? +)?([\w:.-]+)/;
const FILE = /^(?:(?:ba)?sh +|node +|python3? +|\.\/)([^\s-]\S*)/;

/** Whether the repository is seen to have a command: as a script, a target, a file, a known tool, or in its own text. */
export async function isRealCommand(
  repository: Repository,
  commit: string,
  command: string,
  known: readonly string[],
): Promise<boolean> {
  const isPart = async (part: string): Promise<boolean> => {
    if (known.includes(part)) return true;
    const [script, target, file] = [SCRIPT, /^make +([\w.-]+)/, FILE].map((pattern) => pattern.exec(part)?.[1]);
    const mentions = async (path: string, pattern: string): Promise<boolean> =>
      new RegExp(pattern, 'm').test((await repository.read(commit, path)) ?? '');
    if (script)
      return mentions(
        'package.json',
        `"scripts"\\s*:\\s*\\{(?:\\s*"[^"]*"\\s*:\\s*"(?:\\\\.|[^"\\\\])*"\\s*,)*\\s*"${RegExp.escape(script)}"\\s*:`,
      );
    if (target) return mentions('Makefile', `^${RegExp.escape(target)} *:`);
    if (file) return (await repository.read(commit, file.replace(/^\.\//, ''))) !== undefined;
    const tool = /^npx +([\w@/.-]+)/.exec(part)?.[1];
    if (tool) return mentions('package.json', `"${RegExp.escape(tool === 'tsc' ? 'typescript' : tool)}"\\s*:`);
    const program = /^(?:python3? -m )?\S+/.exec(part)?.[0].replace(/^python3? -m /, '');
    if (known.some((other) => other.replace(/^python3? -m /, '').split(' ')[0] === program)) return true;
    return (
      part.includes(' ') && (await repository.git(['grep', '-c', '-F', '-e', part, commit], { accept: [1] })) !== ''
    );
  };
  return (await Promise.all(command.split(/\s*(?:&&|;|\|\|?)\s*/).map(isPart))).every(Boolean);
}
