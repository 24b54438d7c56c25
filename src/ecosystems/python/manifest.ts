import { restoreBlocks, restoreToml } from '../restoring.ts';

const RUNNER_KEYS = [
  ...['pytest', 'coverage', 'ruff', 'mypy', 'pyright', 'black', 'isort', 'pylint', 'tox', 'poe', 'hatch.envs'].map(
    (tool) => `tool.${tool}`,
  ),
  'project.entry-points.pytest11',
  'tool.poetry.plugins.pytest11',
];

export function restorePyproject(before: string, after: string): string {
  return restoreToml(before, after, RUNNER_KEYS);
}

export function restoreSetupCfg(before: string, after: string): string {
  return restoreBlocks(before, after, /^\[(?:tool:pytest|flake8|mypy|coverage:).*\n(?:(?!\[).*\n?)*/gm);
}
