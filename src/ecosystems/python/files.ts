import type { FileRules } from '../ecosystem.ts';
import { withTomlKeys } from '../restoring.ts';
import { restorePyproject, restoreSetupCfg } from './manifest.ts';

const DEPENDENCY_KEYS = [
  'project.dependencies',
  'project.optional-dependencies',
  'dependency-groups',
  'tool.poetry.dependencies',
  'tool.poetry.group',
];

export const files: FileRules = {
  extensions: ['.py'],
  configuration: [
    '{conftest,noxfile,sitecustomize,usercustomize}.py',
    '{,.}{pytest,tox,hatch,mypy,ruff}.{ini,toml}',
    '{.coveragerc,.flake8,.pylintrc,pylintrc,pyrightconfig.json,*.pth,*.dist-info/**}',
  ],
  // `python -m pytest` would import these in place of the real thing.
  shadowsRunner: /^(?:src\/)?(?:_?pytest|unittest|pluggy|coverage|mypy|ruff|flake8)(?:\.py$|\/__(?:init|main)__\.py$)/,
  manifests: { 'pyproject.toml': restorePyproject, 'setup.cfg': restoreSetupCfg },
  dependenciesOnly: {
    'pyproject.toml': (before, after) => withTomlKeys(before, after, DEPENDENCY_KEYS),
    Pipfile: (before, after) => withTomlKeys(before, after, ['packages', 'dev-packages']),
  },
  lockFiles: /requirements(?:[^/]*|\/[^/]+)\.txt$/,
  generated: ['__pycache__', '.pytest_cache', '.venv', '.tox', '.nox'],
  isEntryPoint: (path) => path.endsWith('__main__.py'),
};
