import type { Project } from '../../project.ts';
import { readPackage } from '../package-json.ts';

const STRING = String.raw`'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"`;
const STRINGS = new RegExp(String.raw`^\s*(?:${STRING}|\[(?:\s*(?:${STRING})\s*,?)*\s*\])(?=\s*(?:[,}]|$))`, 'm');

/** The text of a runner's settings: the file that is `given`, or its usual files and its key in package.json. */
export async function readSettings(project: Project, key: string, usual: RegExp, given: string[]): Promise<string> {
  const paths = given.length > 0 ? given : project.files.filter((path) => usual.test(path));
  const texts = await Promise.all(paths.map((path) => project.read(path.replace(/^\.\//, ''))));
  const inPackage = given.length > 0 ? undefined : (await readPackage(project))[key];
  return [...texts, JSON.stringify(inPackage) ?? ''].join('\n').replace(/^\s*(?:\/\/|#).*/gm, '');
}

/** The strings that a key is set to, or `undefined` if they are computed. Settings may be code, which is not run. */
export function stringsAt(settings: string, key: string): string[] | undefined {
  const found: string[] = [];
  for (const { index, 0: start } of settings.matchAll(new RegExp(String.raw`(?<![\w-])${key}["']?\s*[:,]`, 'g'))) {
    const rest = settings.slice(index + start.length);
    const value = STRINGS.exec(rest);
    if (start.endsWith(',') || value?.index !== 0) return undefined;
    found.push(...(value[0].match(new RegExp(STRING, 'g')) ?? []));
  }
  return found.map((text) => text.slice(1, -1).replace(/\\(.)/g, '$1'));
}
