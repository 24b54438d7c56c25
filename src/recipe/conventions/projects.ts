import { posix } from 'node:path';
import { type ConventionRules, type Conventions, isOtherCode } from '../../ecosystems/convention-rules.ts';
import { ECOSYSTEMS } from '../../ecosystems/index.ts';
import { folderView, type Project, upFrom } from '../../ecosystems/project.ts';

export interface FoundProject extends Conventions {
  folder: string;
}

const DEEPEST_FOLDER = 4;
const MOST_FOLDERS = 200;
/** A manifest among a project's tests is their input. */
const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|e2e|integration[-_]tests?)\//i;

/** The projects at the root, and then those in folders that have tests of their own. */
export async function projectsIn(project: Project): Promise<FoundProject[]> {
  const found: FoundProject[] = [];
  for (const { conventions } of ECOSYSTEMS) if (conventions) found.push(...(await projectsOf(conventions, project)));
  const byFolder = Map.groupBy(found, ({ folder }) => folder);
  const kept = [...byFolder.values()].flatMap(withoutNeedlessGuesses);
  return [
    ...kept.filter(({ folder }) => folder === '.'),
    ...kept.filter(({ folder, tests }) => folder !== '.' && tests.length > 0),
  ];
}

async function projectsOf(rules: ConventionRules, project: Project): Promise<FoundProject[]> {
  const marked = new Set(
    project.files
      .filter((path) => rules.manifest?.test(posix.basename(path)) && !isOtherCode(path) && !TEST_FOLDER.test(path))
      .map((path) => posix.dirname(path)),
  );
  const below = [...marked].filter((folder) => folder !== '.' && upFrom(folder).length <= DEEPEST_FOLDER + 1);
  const folders = ['.'];
  for (const folder of below.toSorted().slice(0, MOST_FOLDERS)) {
    const outer = upFrom(folder).filter((other) => marked.has(other) && folders.includes(other));
    const covering = outer.map(async (other) =>
      rules.covers?.(folderView(project, other), posix.relative(other, folder)),
    );
    if (!(await Promise.all(covering)).includes(true)) folders.push(folder);
  }
  const found: FoundProject[] = [];
  for (const folder of folders) {
    const inner = folders
      .filter((other) => other !== folder && upFrom(other).includes(folder))
      .map((other) => posix.relative(folder, other));
    const conventions = await rules.read(folderView(project, folder), { isRoot: folder === '.', inner });
    if (conventions) found.push({ ...conventions, folder, from: posix.join(folder, conventions.from) });
  }
  return found;
}

function withoutNeedlessGuesses(found: readonly FoundProject[]): FoundProject[] {
  const isRecognised = found.some(({ unless }) => !unless);
  const kept = found.filter(({ unless }) => unless !== 'other-ecosystem' || !isRecognised);
  const isTested = kept.some(({ tests, unless }) => tests.length > 0 && unless !== 'other-check');
  return kept.filter(({ unless }) => unless !== 'other-check' || !isTested);
}
