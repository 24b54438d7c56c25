import type { CommandRules } from '../ecosystem.ts';
import { namesFile } from '../names-file.ts';

const INTERPRETER = /^python[\d.]*$/;

export const commands: CommandRules = {
  tools: ['python', 'python3', 'pytest', 'ruff', 'mypy', 'tox', 'uv', 'poetry'],
  wrappers: /^(?:uv|poetry|pipenv|hatch)$/,
  launcher: /^python3? -m /,
  interpreters: INTERPRETER,
  pathEndings: ['.py'],
  fileOptions: /^--rcfile$/,
  launch: ({ name, args, operands: [module = ''] }) =>
    INTERPRETER.test(name) && args.includes('-m')
      ? { program: module, file: `${module.replaceAll('.', '/')}.py` }
      : undefined,
  analysers: /^(?:ruff|flake8|black|isort|mypy|pyright|pylint|coverage)$/,
  testRunners: /^(?:pytest|unittest)$/,
  exists: ([program = '', file], project) => (/^python3?$/.test(program) ? namesFile(file, project) : undefined),
};
