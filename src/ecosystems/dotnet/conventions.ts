import { posix } from 'node:path';
import { quotePath } from '../../lib/text/shell.ts';
import { line } from '../ci-rules.ts';
import { type ConventionRules, type Conventions, capture, isOtherCode } from '../convention-rules.ts';
import type { Project } from '../project.ts';

const MOST_PROJECTS = 200;
const TEST_PACKAGE = /Microsoft\.NET\.Test\.Sdk|Include="(?:xunit|nunit|mstest|tunit)|MSTest\.Sdk|<IsTestProject>true/i;

/** A solution names its projects wherever they are, so the whole tree is read from the root. */
export const conventions: ConventionRules = {
  read,
  pins: { dotnet: [['global.json', capture(/"version"\s*:\s*"([^"]+)"/)]] },
};

async function read(project: Project): Promise<Conventions | undefined> {
  const files = project.files.filter((path) => !isOtherCode(path));
  const tested: string[] = [];
  for (const path of files.filter((file) => /\.(?:cs|fs|vb)proj$/.test(file)).slice(0, MOST_PROJECTS))
    if (/Tests?\.\w+proj$/.test(path) || TEST_PACKAGE.test(await project.read(path))) tested.push(path);
  const solution = await solutionWith(tested, files, project);
  const targets = solution ? [solution] : tested;
  if (!targets[0]) return undefined;
  // With Microsoft.Testing.Platform, `dotnet test` takes no bare path.
  const isPlatform = (await project.read('global.json')).includes('Microsoft.Testing.Platform');
  const option = isPlatform && (solution ? '--solution' : '--project');
  return {
    from: targets[0],
    tools: ['dotnet'],
    setup: targets.map((path) => `dotnet restore ${quotePath(path)}`),
    tests: targets.map((path) => line('dotnet test', option, quotePath(path))),
  };
}

/** The solution with the shortest path among those that hold every test project. */
async function solutionWith(
  tested: readonly string[],
  files: readonly string[],
  project: Project,
): Promise<string | undefined> {
  if (tested.length === 0) return undefined;
  for (const path of files.filter((file) => /\.slnx?$/.test(file)).toSorted((a, b) => a.length - b.length)) {
    const text = await project.read(path);
    if (tested.every((file) => text.includes(posix.basename(file)))) return path;
  }
  return undefined;
}
