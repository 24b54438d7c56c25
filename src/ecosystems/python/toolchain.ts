import { fromPypi, type Toolchain, uses } from '../toolchain.ts';

export const toolchains: readonly Toolchain[] = [
  {
    name: 'python',
    step: uses('actions/setup-python@v6', 'python-version'),
    probe: 'python3 --version',
    installations: [
      '"$RUNNER_TOOL_CACHE"/Python/*/*',
      '"$PYENV_ROOT"/versions/[0-9]*',
      '"$ASDF_DATA_DIR"/installs/python/*',
    ],
    chosenBy: 'VIRTUAL_ENV',
    conda: ['python', 'pip'],
    // conda's own linker does not find the machine's libraries.
    adaptConda: 'rm -f "$PREFIX"/{,share/python_}compiler_compat/ld',
  },
  fromPypi('uv', ['uv', 'uvx']),
  ...['poetry', 'pdm', 'pipenv', 'hatch', 'tox', 'nox', 'pipx', 'pre-commit', 'ruff'].map((name) => fromPypi(name)),
];
