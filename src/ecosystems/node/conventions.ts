import { posix } from 'node:path';
import { load } from 'js-yaml';
import { quotePath } from '../../lib/text/shell.ts';
import { firstLine } from '../ci-rules.ts';
import {
  type ConventionRules,
  type Conventions,
  capture,
  isListed,
  isOtherCode,
  type Pin,
} from '../convention-rules.ts';
import type { Project } from '../project.ts';
import { type Table, valueAt } from '../restoring.ts';
import { managerIn, managerVersion, readPackage, scriptsOf } from './package-json.ts';

const MOST_MEMBERS = 200;
const LOCK_FILES = Object.entries({
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
  'npm-shrinkwrap.json': 'npm',
});
/** A newer pnpm refuses these versions of the lock file. */
const PNPM_OF_LOCK = new Map(Object.entries({ '5.3': '6', '5.4': '7', '6.0': '8', '6.1': '8' }));
const IN_EVERY_MEMBER: Record<string, string> = {
  npm: 'npm test --workspaces --if-present',
  pnpm: 'pnpm --recursive --if-present test',
};

export const conventions: ConventionRules = {
  manifest: /^package\.json$/,
  read,
  covers: async (project, folder) => isListed(await workspacesOf(project), folder),
  pins: {
    node: [
      ['.nvmrc', firstLine],
      ['.node-version', firstLine],
      ['package.json', capture(/"volta"\s*:\s*\{[^}]*?"node"\s*:\s*"([^"]+)"/)],
    ],
    pnpm: [
      managerPin('pnpm'),
      ['pnpm-lock.yaml', (text) => PNPM_OF_LOCK.get(/^lockfileVersion: '?([\d.]+)/.exec(text)?.[1] ?? '')],
    ],
    yarn: [managerPin('yarn')],
    bun: [managerPin('bun'), ['.bun-version', firstLine]],
  },
};

function managerPin(name: string): Pin {
  return ['package.json', (text) => managerVersion(text, name)];
}

async function read(project: Project): Promise<Conventions | undefined> {
  if (!project.has('package.json')) return undefined;
  const manifest = await readPackage(project);
  const stated = managerIn(await project.read('package.json'));
  const [lock, locker] = LOCK_FILES.find(([file, name]) => project.has(file) && name === (stated?.name ?? name)) ?? [];
  const manager = stated?.name ?? locker ?? (project.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
  const isBerry =
    project.has('.yarnrc.yml') ||
    Number.parseInt(stated?.version ?? '1', 10) > 1 ||
    /^__metadata:/m.test(await project.read('yarn.lock'));
  const needsInstall =
    lock !== undefined ||
    manager !== 'npm' ||
    ['dependencies', 'devDependencies', 'workspaces'].some((key) => key in manifest);
  return {
    from: lock ?? 'package.json',
    tools: manager === 'npm' ? ['node'] : ['node', manager],
    setup: needsInstall ? [install(manager, lock !== undefined, isBerry)] : [],
    tests: await testsOf(project, manifest, manager),
  };
}

function install(manager: string, isLocked: boolean, isBerry: boolean): string {
  if (manager === 'npm') return isLocked ? 'npm ci' : 'npm install --no-package-lock';
  if (!isLocked) return `${manager} install`;
  return `${manager} install ${manager === 'yarn' && isBerry ? '--immutable' : '--frozen-lockfile'}`;
}

async function testsOf(project: Project, manifest: Table, manager: string): Promise<string[]> {
  // `bun test` is Bun's own runner, and not the script.
  const run = manager === 'bun' ? 'bun run test' : `${manager} test`;
  if (isTested(manifest)) return [run];
  const globs = await workspacesOf(project);
  const members = project.files
    .filter((path) => path.endsWith('/package.json') && isListed(globs, posix.dirname(path)))
    .slice(0, MOST_MEMBERS);
  const tested: string[] = [];
  let hasOtherScripts = false;
  for (const path of members) {
    const member = await readPackage(project, path);
    if (isTested(member) && !isOtherCode(path)) tested.push(posix.dirname(path));
    else hasOtherScripts ||= scriptsOf(member).has('test');
  }
  // One command would also start the examples' scripts, and npm's placeholder, which fails.
  const everywhere = hasOtherScripts ? undefined : IN_EVERY_MEMBER[manager];
  if (tested.length > 0) return everywhere ? [everywhere] : tested.map((folder) => `cd ${quotePath(folder)} && ${run}`);
  return manager === 'bun' && project.files.some((path) => /[._](?:test|spec)\.[jt]sx?$/.test(path))
    ? ['bun test']
    : [];
}

function isTested(manifest: Table): boolean {
  const script = scriptsOf(manifest).get('test');
  return script !== undefined && !script.startsWith('echo "Error: no test specified');
}

async function workspacesOf(project: Project): Promise<unknown> {
  const { workspaces } = await readPackage(project);
  const own = valueAt(workspaces, ['packages']) ?? workspaces;
  try {
    return valueAt(load(await project.read('pnpm-workspace.yaml')), ['packages']) ?? own;
  } catch {
    return own;
  }
}
