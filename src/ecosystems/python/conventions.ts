import { quote } from '../../lib/text/shell.ts';
import { line } from '../ci-rules.ts';
import {
  type ConventionRules,
  type Conventions,
  capture,
  isListed,
  ownFiles,
  type Place,
  readToml,
} from '../convention-rules.ts';
import type { Project } from '../project.ts';
import { valueAt } from '../restoring.ts';
import { type Declared, declaredIn } from './declared.ts';

interface PythonProject extends Declared {
  project: Project;
  place: Place;
  /** What follows `python` to run the tests. */
  runner: string;
  usesPytest: boolean;
}

const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;

export const conventions: ConventionRules = {
  manifest: /^(?:pyproject\.toml|setup\.py|requirements\.txt|Pipfile)$/,
  read,
  covers: async (project, folder) => {
    const workspace = valueAt(readToml(await project.read('pyproject.toml')), ['tool', 'uv', 'workspace']);
    return isListed(valueAt(workspace, ['members']), folder) && !isListed(valueAt(workspace, ['exclude']), folder);
  },
  // pyenv also takes the name of a virtual environment there.
  pins: { python: [['.python-version', capture(/^((?:pypy)?\d[\w.]*)\s*$/m)]] },
};

async function read(project: Project, place: Place): Promise<Conventions | undefined> {
  const declared = await declaredIn(project);
  const files = ownFiles(project, place);
  const settings = await Promise.all(
    ['pyproject.toml', 'setup.cfg', 'tox.ini', 'Pipfile', ...declared.requirements].map(project.read),
  );
  const usesPytest =
    !project.has('manage.py') || project.has('pytest.ini') || settings.some((text) => text.includes('pytest'));
  const isTested = files.some((path) => TEST_FILE.test(path) || (!usesPytest && path.endsWith('/tests.py')));
  const isDeclared =
    declared.isPackage || declared.requirements.length > 0 || project.has('uv.lock') || project.has('Pipfile');
  if (!isDeclared && !isTested) return undefined;

  const ignored = place.inner.map((folder) => quote(`--ignore=${folder}`));
  const runner = usesPytest ? line('-m pytest', ...ignored) : 'manage.py test';
  const context = { ...declared, project, place, runner, usesPytest };
  const found =
    (await withUv(context)) ??
    (await withPoetry(context)) ??
    withOtherLock(context) ??
    (await withEnvironments(context)) ??
    withPip(context, files);
  return {
    ...found,
    tests: isTested ? found.tests : [],
    // Projects in other languages often have a few Python tests for their tooling.
    unless: isDeclared ? undefined : 'other-ecosystem',
  };
}

async function lacksPytest({ project, usesPytest }: PythonProject, file: string): Promise<boolean> {
  return usesPytest && !/^name = "pytest"$|^pytest *=|["']pytest\b/m.test(await project.read(file));
}

async function withUv(context: PythonProject): Promise<Conventions | undefined> {
  const { project, pyproject, extra, group, runner } = context;
  if (!project.has('uv.lock')) return undefined;
  const options = line(
    '--locked',
    valueAt(pyproject, ['tool', 'uv', 'workspace']) !== undefined && '--all-packages',
    extra && `--extra ${extra}`,
    group && `--group ${group}`,
  );
  return {
    from: 'uv.lock',
    tools: ['python', 'uv'],
    setup: [`uv sync ${options}`],
    tests: [line('uv run', options, (await lacksPytest(context, 'uv.lock')) && '--with pytest', 'python', runner)],
  };
}

async function withPoetry(context: PythonProject): Promise<Conventions | undefined> {
  const { project, pyproject, extra, group, poetryGroup = group, runner } = context;
  const from = project.has('poetry.lock') ? 'poetry.lock' : 'pyproject.toml';
  if (from !== 'poetry.lock' && !valueAt(pyproject, ['tool', 'poetry'])) return undefined;
  return {
    from,
    tools: ['python', 'poetry'],
    setup: [
      line('poetry install', poetryGroup && `--with ${poetryGroup}`, extra && `--extras ${extra}`),
      ...((await lacksPytest(context, from)) ? ['poetry run pip install -q pytest'] : []),
    ],
    tests: [`poetry run python ${runner}`],
  };
}

function withOtherLock({ project, runner }: PythonProject): Conventions | undefined {
  const using = (from: string, tool: string, install: string): Conventions => ({
    from,
    tools: ['python', tool],
    setup: [`${tool} ${install}`],
    tests: [`${tool} run python ${runner}`],
  });
  if (project.has('pdm.lock')) return using('pdm.lock', 'pdm', 'sync');
  if (project.has('Pipfile.lock')) return using('Pipfile.lock', 'pipenv', 'sync --dev');
  return project.has('Pipfile') ? using('Pipfile', 'pipenv', 'install --dev') : undefined;
}

/** Hatch and tox keep the tests' dependencies in settings of their own, where pip does not find them. */
async function withEnvironments({
  project,
  pyproject,
  extra,
  group,
  requirements,
}: PythonProject): Promise<Conventions | undefined> {
  const hatchFile = project.has('hatch.toml') ? 'hatch.toml' : 'pyproject.toml';
  const envs = valueAt(
    readToml(await project.read(hatchFile)),
    hatchFile === 'hatch.toml' ? ['envs'] : ['tool', 'hatch', 'envs'],
  );
  const hatch = (test: string): Conventions => ({
    from: hatchFile,
    tools: ['python', 'hatch'],
    setup: [],
    tests: [test],
  });
  if (valueAt(envs, ['hatch-test'])) return hatch('hatch test');
  const env = ['default', 'test', 'tests'].find((name) => valueAt(envs, [name, 'scripts', 'test']));
  if (env) return hatch(`hatch run ${env}:test`);

  if (extra || group || requirements.some((path) => /test|dev/.test(path))) return undefined;
  const toxFile =
    (/^\[testenv\]/m.test(await project.read('tox.ini')) && 'tox.ini') ||
    (project.has('tox.toml') && 'tox.toml') ||
    (valueAt(pyproject, ['tool', 'tox']) !== undefined && 'pyproject.toml');
  return toxFile
    ? { from: toxFile, tools: ['python', 'tox'], setup: ['tox -e py --notest'], tests: ['tox -e py'] }
    : undefined;
}

function withPip(
  { project, place, isPackage, extra, group, requirements, runner }: PythonProject,
  files: readonly string[],
): Conventions {
  // Commands have ~/.venv/bin on their PATH. A project in a folder gets its own, since versions may conflict.
  const venv = place.isRoot ? '~/.venv' : '.venv';
  const packages = line(
    ...requirements.map((path) => `-r ${path}`),
    isPackage && (extra ? `-e '.[${extra}]'` : '-e .'),
    group && `--group ${group}`,
    'pytest',
  );
  const manifest = isPackage ? ['setup.py', 'pyproject.toml', 'setup.cfg'].find(project.has) : requirements[0];
  return {
    from: manifest ?? files.find((path) => TEST_FILE.test(path)) ?? 'manage.py',
    tools: ['python'],
    setup: [
      `python3 -m venv ${venv}`,
      ...(group ? [`${venv}/bin/pip install -q -U pip`] : []),
      `${venv}/bin/pip install -q ${packages}`,
    ],
    tests: [`${place.isRoot ? '' : '.venv/bin/'}python ${runner}`],
  };
}
