import { parse } from 'smol-toml';
import type { Conventions, Project } from '../ecosystem.ts';

export async function detect({ has, read, files }: Project): Promise<Conventions | undefined> {
  const pyproject = readPyproject(await read('pyproject.toml'));
  const requirements = files.filter((path) =>
    /^(?:(?:test|dev)[-_])?requirements(?:[-_/](?:dev|tests?))?\.txt$/.test(path),
  );
  const isPackage = has('setup.py') || Boolean(pyproject.project ?? pyproject.tool?.poetry);
  const isTested = files.some((path) => /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/.test(path));
  const isDeclared = isPackage || requirements.length > 0;
  if (!isDeclared && !isTested) return undefined;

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
  return {
    setup: setup.join('\n'),
    check: isTested ? 'python -m pytest' : undefined,
    // Projects in other languages often have a few Python tests for their tooling.
    unless: isDeclared ? undefined : 'other-ecosystem',
  };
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
