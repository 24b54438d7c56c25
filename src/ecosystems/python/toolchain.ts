import { fromPypi, type Toolchain } from '../toolchain.ts';

/** uv's makers publish builds of Python that run from any folder. */
const INSTALL_PYTHON = `
uv=$(command -v uv) || { python3 -m venv uv && uv/bin/python -m pip install --quiet uv && uv=uv/bin/uv; }
UV_HTTP_RETRIES=1 "$uv" python install --install-dir "$TOOL/builds" "\${VERSION:-$BOUNDS}"
for folder in "$TOOL"/builds/*/bin; do ln -sfn "$folder" "$TOOL/bin"; done`;

export const toolchains: readonly Toolchain[] = [
  {
    name: 'python',
    action: 'actions/setup-python',
    probe: 'python3 --version',
    installations: [
      '"$RUNNER_TOOL_CACHE"/Python/*/*',
      '"$PYENV_ROOT"/versions/[0-9]*',
      '"$ASDF_DATA_DIR"/installs/python/*',
    ],
    install: INSTALL_PYTHON,
  },
  { name: 'uv', action: 'astral-sh/setup-uv', ...fromPypi('uv', ['uv', 'uvx']) },
  { name: 'poetry', action: 'snok/install-poetry', ...fromPypi('poetry') },
  { name: 'pdm', action: 'pdm-project/setup-pdm', ...fromPypi('pdm') },
  ...['hatch', 'tox', 'nox', 'pipx', 'pre-commit', 'ruff'].map((name) => ({
    name,
    action: 'actions/setup-python',
    ...fromPypi(name),
  })),
];
