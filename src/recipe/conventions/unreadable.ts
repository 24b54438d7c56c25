import { posix } from 'node:path';
import { type ParseError, parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import type { Project } from '../../ecosystems/project.ts';
import { matcher } from '../../ecosystems/rules.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { plainText } from './folder-view.ts';

const isManifest = matcher(({ conventions }) => conventions?.manifest);

/** The manifests in these folders that do not parse, so that the recipe can say what it had to guess. */
export async function unreadableManifests(project: Project, folders: readonly string[]): Promise<Recipe['leftToCi']> {
  const entries: Recipe['leftToCi'] = [];
  for (const path of project.files) {
    const format = /\.(json|toml)$/.exec(path)?.[1]?.toUpperCase();
    if (!format || !isManifest(posix.basename(path)) || !folders.includes(posix.dirname(path))) continue;
    if (!parses(plainText(await project.read(path)), format))
      entries.push({
        step: 'The whole file',
        why: `It is not valid ${format}, so its commands are a guess.`,
        from: path,
      });
  }
  return entries;
}

function parses(text: string, format: string): boolean {
  const errors: ParseError[] = [];
  try {
    if (format === 'JSON') parseJson(text, errors);
    else parseToml(text);
    return errors.length === 0;
  } catch {
    return false;
  }
}
