import type { Conventions, Project } from '../ecosystem.ts';
import { readPackage, scriptsOf } from './package-json.ts';

export async function detect(project: Project): Promise<Conventions | undefined> {
  const { has } = project;
  if (!has('package.json')) return undefined;
  const manifest = await readPackage(project);
  const test = scriptsOf(manifest).get('test');
  const isTested = test !== undefined && !test.startsWith('echo "Error: no test specified');
  const using = (manager: string, setup?: string): Conventions => ({
    setup,
    check: isTested ? `${manager} test` : undefined,
  });
  if (has('pnpm-lock.yaml')) return using('pnpm', 'pnpm install --frozen-lockfile');
  if (has('yarn.lock'))
    return using('yarn', `yarn install ${has('.yarnrc.yml') ? '--immutable' : '--frozen-lockfile'}`);
  if (has('package-lock.json') || has('npm-shrinkwrap.json')) return using('npm', 'npm ci');
  const hasDependencies = ['dependencies', 'devDependencies', 'workspaces'].some((key) => key in manifest);
  return using('npm', hasDependencies ? 'npm install --no-package-lock' : undefined);
}
