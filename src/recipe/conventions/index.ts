import { posix } from 'node:path';
import { type ParseError, parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { capture, type Pin } from '../../ecosystems/convention-rules.ts';
import { type Project, plainText, upFrom } from '../../ecosystems/project.ts';
import { collect, matcher } from '../../ecosystems/rules.ts';
import type { Recipe } from '../../goal/state/recipe.ts';
import { quotePath } from '../../lib/text/shell.ts';
import { type FoundProject, projectsIn } from './projects.ts';

const MOST_PROJECTS = 20;

const isManifest = matcher(({ conventions }) => conventions?.manifest);
const PINS = new Map(collect(({ conventions }) => conventions).flatMap(({ pins }) => Object.entries(pins ?? {})));

const COMMON_PINS = ['.tool-versions', 'mise.toml', '.mise.toml'];
const PIN_FILES = new Set([...COMMON_PINS, ...[...PINS.values()].flat().map(([file]) => file)]);

/** Whether the file is a manifest, lists dependencies or pins a tool. Lock files change too often to count. */
export function decidesRecipe(path: string): boolean {
  const name = posix.basename(path);
  return (
    (isManifest(name) || PIN_FILES.has(name) || /(?:^|[/_-])requirements[\w/-]*\.txt$/.test(path)) &&
    !name.includes('lock')
  );
}

/** The recipe that the ecosystems' conventions give. */
export async function recipeFromConventions(project: Project): Promise<Recipe> {
  const all = await projectsIn(project);
  const taken = all.slice(0, MOST_PROJECTS);
  const tools = new Map<string, Recipe['tools'][number]>();
  for (const { tools: names, folder, from } of taken)
    for (const name of names)
      if (!tools.get(name)?.version) {
        const pin = await pinnedVersion(project, name, folder);
        if (pin || !tools.has(name)) tools.set(name, { name, from, ...pin });
      }
  const commands = (pick: (found: FoundProject) => string[], some = taken): Recipe['setup'] =>
    some.flatMap((found) =>
      pick(found).map((command) => ({ command: inFolder(found.folder, command), from: found.from })),
    );
  const beyond = commands(({ tests }) => tests, all.slice(MOST_PROJECTS));
  return {
    tools: [...tools.values()],
    env: [],
    setup: commands(({ setup }) => setup),
    services: [],
    checks: commands(({ tests }) => tests).map((check) => ({ ...check, kind: 'test' })),
    leftToCi: [
      ...(await unreadableManifests(project, ['.', ...taken.map(({ folder }) => folder)])),
      ...beyond.map(({ command, from }) => ({
        step: command,
        why: `Only the first ${MOST_PROJECTS} projects are taken.`,
        from,
      })),
    ],
  };
}

function inFolder(folder: string, command: string): string {
  return folder === '.' ? command : `cd ${quotePath(folder)} && ${command}`;
}

/** The manifests in these folders that do not parse, so that the recipe can say what it had to guess. */
async function unreadableManifests(project: Project, folders: readonly string[]): Promise<Recipe['leftToCi']> {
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

/** The version of a tool that the nearest file pins for a folder. */
export async function pinnedVersion(
  project: Project,
  tool: string,
  folder: string,
): Promise<{ version: string; from: string } | undefined> {
  // Version managers write `nodejs` and `golang`, and put a vendor before Java's version.
  const listed = capture(
    new RegExp(`^${RegExp.escape(tool)}(?:js|lang)?(?: +| *= *["'])(?:[a-z]+-)?v?(\\d[^\\s"']*)`, 'm'),
  );
  const common = COMMON_PINS.map((file): Pin => [file, listed]);
  const own = PINS.get(tool) ?? [];
  // A file that is only there to pin a version says more than a manifest does.
  const isVersionFile = ([file]: Pin): boolean => /^\.|^rust-toolchain/.test(file);
  const pins = [...own.filter(isVersionFile), ...common, ...own.filter((pin) => !isVersionFile(pin))];
  for (const where of upFrom(folder)) {
    for (const [file, versionIn] of pins) {
      const from = posix.join(where, file);
      const version = project.has(from) ? versionIn(plainText(await project.read(from))) : undefined;
      if (version && /^\w[\w.*/+-]*$/.test(version)) return { version, from };
    }
  }
  return undefined;
}
