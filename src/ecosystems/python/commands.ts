import { type CommandRules, withVariables } from '../ecosystem.ts';
import { namesFile } from '../project.ts';

const INTERPRETER = /^python[\d.]*$/;

export const commands: CommandRules = {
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
  testRunners: /^(?:pytest|unittest)$/,
  withTestNames: withVariables(/\b(?:pytest|tox|nox|hatch (?:test|run))\b/, {
    // Unlike `-v`, this is not undone by a `-q` in the project's settings.
    PYTEST_ADDOPTS: '-rfEp',
    // tox passes on only the variables that it is told of. Its INI and TOML settings have different names.
    TOX_OVERRIDE: 'testenv.pass_env+=PYTEST_ADDOPTS;env_run_base.pass_env+=PYTEST_ADDOPTS',
  }),
  exists: ([program = '', file], project) => (/^python3?$/.test(program) ? namesFile(file, project) : undefined),
};
