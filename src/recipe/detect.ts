import { parse } from 'smol-toml';
import type { Repository } from '../git/repository.ts';

export interface Detected {
  setup: string;
  checks: string[];
}

interface Project {
  has: (path: string) => boolean;
  text: (path: string) => string;
  files: readonly string[];
}

interface Commands {
  setup?: string;
  check?: string;
}

const MANIFESTS = ['package.json', 'pyproject.toml', 'Makefile'];

/** The repository's own ways of installing and of testing, for each language at its root. */
export async function detect(repository: Repository, commit: string): Promise<Detected> {
  const [files, texts] = await Promise.all([repository.files(commit), repository.readAll(commit, MANIFESTS)]);
  const present = new Set(files);
  const project: Project = { files, has: (path) => present.has(path), text: (path) => texts.get(path) ?? '' };
  const found = [submodules, node, python, rust, go, java].map((language) => language(project));
  const checks = found.flatMap(({ check }) => check ?? []);
  if (checks.length === 0 && /^test *:/m.test(project.text('Makefile'))) checks.push('make test');
  return { setup: found.flatMap(({ setup }) => setup ?? []).join('\n'), checks };
}

function submodules({ has }: Project): Commands {
  return has('.gitmodules') ? { setup: 'git submodule update --init --recursive' } : {};
}

function node({ has, text }: Project): Commands {
  const manifest = text('package.json');
  if (!manifest) return {};
  const isTested =
    /"scripts"\s*:\s*\{(?:"(?:\\.|[^"\\])*"|[^}"])*?"test"\s*:\s*"(?!echo \\"Error: no test specified)/.test(manifest);
  const using = (manager: string, setup?: string): Commands => ({
    setup,
    check: isTested ? `${manager} test` : undefined,
  });
  if (has('pnpm-lock.yaml')) return using('pnpm', 'pnpm install --frozen-lockfile');
  if (has('yarn.lock'))
    return using('yarn', `yarn install ${has('.yarnrc.yml') ? '--immutable' : '--frozen-lockfile'}`);
  if (has('package-lock.json') || has('npm-shrinkwrap.json')) return using('npm', 'npm ci');
  return using(
    'npm',
    /"(?:dependencies|devDependencies|workspaces)"/.test(manifest) ? 'npm install --no-package-lock' : undefined,
  );
}

function python({ has, text, files }: Project): Commands {
  const pyproject = readPyproject(text('pyproject.toml'));
  const requirements = files.filter((path) =>
    /^(?:(?:test|dev)[-_])?requirements(?:[-_/](?:dev|tests?))?\.txt$/.test(path),
  );
  const isPackage = has('setup.py') || Boolean(pyproject.project ?? pyproject.tool?.poetry);
  const isTested = files.some((path) => /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/.test(path));
  const isOtherLanguage = ['package.json', 'Cargo.toml', 'go.mod', 'pom.xml'].some(has);
  if (!isPackage && requirements.length === 0 && (!isTested || isOtherLanguage)) return {};

  const testing = (lists: object = {}): string | undefined =>
    ['test', 'tests', 'testing', 'dev'].find((name) => name in lists);
  const [extra, group] = [
    testing(pyproject.project?.['optional-dependencies']),
    testing(pyproject['dependency-groups']),
  ];
  const packages = [
    ...requirements.map((path) => `-r ${path}`),
    ...(isPackage ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
    ...(group ? [`--group ${group}`] : []),
    'pytest',
  ];
  // Commands have ~/.venv/bin on their PATH.
  const setup = [
    'python3 -m venv ~/.venv',
    ...(group ? ['~/.venv/bin/pip install -q -U pip'] : []),
    `~/.venv/bin/pip install -q ${packages.join(' ')}`,
  ];
  return { setup: setup.join('\n'), check: isTested ? 'python -m pytest' : undefined };
}

interface Pyproject {
  project?: { 'optional-dependencies'?: object };
  'dependency-groups'?: object;
  tool?: { poetry?: object };
}

/** A file that does not parse is left for pip to complain of. */
function readPyproject(text: string): Pyproject {
  try {
    return parse(text);
  } catch {
    return { project: {} };
  }
}

function rust({ has }: Project): Commands {
  return has('Cargo.toml') ? { setup: 'cargo fetch', check: 'cargo test' } : {};
}

function go({ has }: Project): Commands {
  return has('go.mod') ? { setup: 'go mod download', check: 'go test -v ./...' } : {};
}

function java({ has }: Project): Commands {
  if (has('pom.xml')) return { check: `${has('mvnw') ? './mvnw' : 'mvn'} -B test` };
  if (has('build.gradle') || has('build.gradle.kts'))
    return { check: `${has('gradlew') ? './gradlew' : 'gradle'} test` };
  return {};
}
