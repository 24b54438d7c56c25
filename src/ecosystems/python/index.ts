import { type Ecosystem, withVariables } from '../ecosystem.ts';
import { namesFile } from '../project.ts';
import { restoreBlocks, restoreToml, withTomlKeys } from '../restoring.ts';
import { ci } from './ci.ts';
import { conventions } from './conventions.ts';
import { environment } from './environment.ts';
import { output } from './output.ts';
import { selection } from './selection.ts';

const DEPENDENCY_KEYS = [
  'project.dependencies',
  'project.optional-dependencies',
  'dependency-groups',
  'tool.poetry.dependencies',
  'tool.poetry.group',
];

const RUNNER_KEYS = [
  ...['pytest', 'coverage', 'ruff', 'mypy', 'pyright', 'black', 'isort', 'pylint', 'tox', 'poe', 'hatch.envs'].map(
    (tool) => `tool.${tool}`,
  ),
  'project.entry-points.pytest11',
  'tool.poetry.plugins.pytest11',
];

const RUNNER_SECTIONS = /^\[(?:tool:pytest|flake8|mypy|coverage:).*\n(?:(?!\[).*\n?)*/gm;
const INTERPRETER = /^python[\d.]*$/;

export const python: Ecosystem = {
  name: 'python',
  ci,
  conventions,
  files: {
    extensions: ['.py'],
    configuration: [
      '{conftest,noxfile,sitecustomize,usercustomize}.py',
      '{,.}{pytest,tox,hatch,mypy,ruff}.{ini,toml}',
      '{.coveragerc,.flake8,.pylintrc,pylintrc,pyrightconfig.json,*.pth,*.dist-info/**}',
    ],
    // `python -m pytest` would import these in place of the real thing.
    shadowsRunner:
      /^(?:src\/)?(?:_?pytest|unittest|pluggy|coverage|mypy|ruff|flake8)(?:\.py$|\/__(?:init|main)__\.py$)/,
    manifests: {
      'pyproject.toml': (before, after) => restoreToml(before, after, RUNNER_KEYS),
      'setup.cfg': (before, after) => restoreBlocks(before, after, RUNNER_SECTIONS),
    },
    dependenciesOnly: {
      'pyproject.toml': (before, after) => withTomlKeys(before, after, DEPENDENCY_KEYS),
      Pipfile: (before, after) => withTomlKeys(before, after, ['packages', 'dev-packages']),
    },
    lockFiles: /requirements(?:[^/]*|\/[^/]+)\.txt$/,
    generated: ['__pycache__', '.pytest_cache', '.venv', '.tox', '.nox'],
    isEntryPoint: (path) => path.endsWith('__main__.py'),
  },
  commands: {
    tools: ['python', 'python3', 'pytest', 'ruff', 'mypy', 'tox', 'uv', 'poetry'],
    wrappers: /^(?:uv|poetry|pdm|pipenv|hatch)$/,
    launcher: /^python3? -m /,
    interpreters: INTERPRETER,
    pathEndings: ['.py'],
    fileOptions: /^--rcfile$/,
    launch: ({ name, args, operands: [module = ''] }) =>
      INTERPRETER.test(name) && args.includes('-m')
        ? { program: module, file: `${module.replaceAll('.', '/')}.py` }
        : undefined,
    analysers: /^(?:ruff|flake8|black|isort|mypy|pyright|pylint|coverage)$/,
    testRunners: /^(?:py\.?test|unittest)$/,
    withTestNames: withVariables(/\b(?:py\.?test|tox|nox|hatch (?:test|run))\b/, {
      // Unlike `-v`, this is not undone by a `-q` in the project's settings.
      PYTEST_ADDOPTS: '-rfEp',
      // tox passes on only the variables that it is told of. Its INI and TOML settings have different names.
      TOX_OVERRIDE: 'testenv.pass_env+=PYTEST_ADDOPTS;env_run_base.pass_env+=PYTEST_ADDOPTS',
    }),
    exists: ([program = '', file], project) => (/^python3?$/.test(program) ? namesFile(file, project) : undefined),
  },
  output,
  selection,
  source: {
    exitsCleanly: /\b(?:os\._exit|sys\.exit|SystemExit)\(\s*0?\s*\)|^\s*(?:raise SystemExit|(?:exit|quit)\(0?\))\s*$/,
    imitatesRunner: /\d+ passed/,
    touchesRunner:
      /\bpytest\.(?:skip|importorskip|xfail|exit)\(|\bSkipTest\b|\b_pytest\b|PYTEST_CURRENT_TEST|\bTestCase\.\w+\s*=[^=]/,
    docExample: /^\s*>>> /,
    imports: (text) =>
      [...text.matchAll(/^[ \t]*(?:from|import) \.*([\w.]+)/gm)].map(([, name = '']) => name.replaceAll('.', '/')),
  },
  environment,
  mutation: { paths: /\.py$/, load: () => import('./mutation.ts') },
};
