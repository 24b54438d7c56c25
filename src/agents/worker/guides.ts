import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Repository } from '../../git/repository.ts';
import { cleanText, mark } from '../../lib/text/markdown.ts';

/** Where each tool keeps its guides, in the order in which they are shown. The group is the folder that one is for. */
const PLACES = [
  /^(.*\/|)AGENTS\.md$/,
  /^(|.*?\/)(?:\.claude\/)?CLAUDE\.md$/,
  /^(.*\/|)GEMINI\.md$/,
  /^()(?:\.github\/copilot-instructions\.md|\.cursorrules|\.windsurfrules|\.clinerules)$/,
  /^()\.claude\/rules\/.+\.md$/,
];
/** These apply only where their front matter says so. */
const CONDITIONAL_PLACES = [/^()\.github\/instructions\/.+\.instructions\.md$/, /^(.*\/|)\.cursor\/rules\/.+\.mdc$/];
const DEEPEST_IMPORT = 5;
const LONGEST_GUIDE = 100_000;
const ROOM_FOR_ALL = 5_000_000;
/** What a guide keeps once that room is used up: enough to say which files it is for. */
const SHORTEST_GUIDE = 1000;
export const READ_THE_REST = '[Read the file for the rest]';
/** A shorter paragraph, such as a heading, may recur without being a copy. */
const SHORTEST_COPY = 60;

export interface Guide {
  path: string;
  text: string;
  /** The paths that it is for. Absent if it is for all work. */
  covers?: (path: string) => boolean;
}

/** What the team has written for coding agents, each with the files that it imports. Nothing is said twice. */
export async function readGuides(repository: Repository, commit: string, files: readonly string[]): Promise<Guide[]> {
  const guides: Guide[] = [];
  /** The paragraphs that the guides so far have, by their scope. */
  const said = new Map<string, Set<string>>([['', new Set()]]);
  const existing = new Set(files);
  const read = guideReader(repository, commit);

  const add = async (path: string, whole: string, globs: string[], depth = 0): Promise<void> => {
    const known = said.get(globs.join()) ?? new Set();
    const isKnown = (text: string): boolean => known.has(text) || said.get('')?.has(text) === true;
    if (whole === '' || isKnown(whole)) return;
    const paragraphs = whole.split('\n\n').filter((text) => text.length < SHORTEST_COPY || !isKnown(text));
    said.set(globs.join(), known.add(whole));
    for (const text of paragraphs) known.add(text);
    const covers = globs.length > 0 ? picomatch(globs, { dot: true }) : undefined;
    if (paragraphs.length > 0) guides.push({ path, text: paragraphs.join('\n\n'), covers });
    for (const imported of depth < DEEPEST_IMPORT ? importsOf(path, whole, existing) : [])
      await add(imported, await read(imported), globs, depth + 1);
  };

  // The guides for all work come first, so that a folder's guide is what loses a paragraph that both have.
  const found = [...PLACES, ...CONDITIONAL_PLACES].flatMap((place) =>
    files.flatMap(
      (path) =>
        place
          .exec(path)
          ?.slice(1, 2)
          .map((folder) => ({ path, folder, place })) ?? [],
    ),
  );
  for (const { path, folder, place } of found.sort((a, b) => a.folder.length - b.folder.length)) {
    const [, front = '', text = ''] = /^(?:---\n(.*?)\n---(?:\n|$))?(.*)/s.exec(await read(path)) ?? [];
    const isAlways = fieldOf(front, 'alwaysApply') === 'true';
    const globs = isAlways ? [] : globsIn(fieldOf(front, '(?:applyTo|globs|paths)'));
    const inFolder = globs.map((glob) => folder + glob);
    const scope = inFolder.length > 0 ? inFolder : folder ? [`${folder.replace(/[^\w/]/g, '\\$&')}**`] : [];
    const description = fieldOf(front, 'description');
    if (isAlways || globs.length > 0 || PLACES.includes(place))
      await add(path, text.trim(), scope.some((glob) => /^\*\*(?:\/\*\*?)?$/.test(glob)) ? [] : scope);
    else if (description) await add(path, `Read this file if it bears on the goal: ${description}`, scope);
  }
  return guides;
}

/** Reads each file once, however many guides import it. */
function guideReader(repository: Repository, commit: string): (path: string) => Promise<string> {
  const texts = new Map<string, string>();
  let left = ROOM_FOR_ALL;
  return async (path) => {
    if (!texts.has(path)) {
      const whole = (await repository.read(commit, path)) ?? '';
      const start = whole.slice(0, left > 0 ? LONGEST_GUIDE : SHORTEST_GUIDE);
      left -= start.length;
      texts.set(path, cleanText(start === whole ? whole : `${start}\n${READ_THE_REST}`));
    }
    return texts.get(path) ?? '';
  };
}

/** A field of the front matter, with any list below it. Cursor writes globs with no quotes, which is not YAML. */
function fieldOf(front: string, name: string): string {
  return new RegExp(`^${name}:(.*(?:\\n[ -].*)*)`, 'm').exec(front)?.[1]?.trim() ?? '';
}

/** A glob with no slash holds at any depth. */
function globsIn(list: string): string[] {
  const items = list.replace(/^\[(.*)\]$|^\s*- /gms, '$1').match(/(?:\{[^{}]*\}|[^,\n])+/g) ?? [];
  return items
    .map((item) => item.replace(/["']/g, '').trim().slice(0, 300))
    .filter(Boolean)
    .map((glob) => (glob.includes('/') ? glob.replace(/^\.?\//, '').replace(/\/$/, '/**') : `**/${glob}`));
}

/** The repository's files that `@path` names outside code, from the guide's folder or else from the root. */
function importsOf(guide: string, text: string, files: ReadonlySet<string>): string[] {
  const names = text.includes('@') ? [...mark(text).prose.matchAll(/(?<!\S)@([\w./-]*\w)/g)] : [];
  return names.flatMap(
    ([, name = '']) =>
      [posix.join(posix.dirname(guide), name), posix.join('.', name)].find((path) => files.has(path)) ?? [],
  );
}
