import { quote } from '../../lib/text/shell.ts';
import { type ActionCall, type ActionEffect, type CiRules, firstLine, installs, line, versionOf } from '../ci-rules.ts';

const UV_OPTION =
  '(?:--(?:group|only-group|no-group|extra|with|with-requirements|with-editable|python|from|package|project|directory|resolution|env-file|spec)|-p) \\S+|-\\S*';

export const ci: CiRules = {
  actions: {
    'actions/setup-python': setupPython,
    'deadsnakes/action': setupPython,
    'astral-sh/setup-uv': setupUv,
    'hynek/setup-cached-uv': setupUv,
    'snok/install-poetry': ({ inputs }) => ({
      tools: [{ name: 'poetry', version: inputs.version }],
      ...(inputs['virtualenvs-in-project'] === 'true' && {
        env: { POETRY_VIRTUALENVS_IN_PROJECT: 'true', VENV: '.venv/bin/activate' },
      }),
    }),
    'abatilo/actions-poetry': installs('poetry', 'poetry-version'),
    'pypa/hatch': installs('hatch'),
    'wntrblm/nox': installs('nox'),
    'pdm-project/setup-pdm': ({ inputs }) => ({
      tools: [
        { name: 'python', version: inputs['python-version'] },
        { name: 'pdm', version: inputs.version },
      ],
    }),
    'pre-commit/action': ({ inputs }) => ({ run: line('pre-commit run', inputs.extra_args ?? '--all-files') }),
    'j178/prek-action': ({ inputs }) => ({
      run: line('uvx prek run', inputs['extra-args'] ?? inputs.extra_args ?? '--all-files'),
    }),
    'tox-dev/action-pre-commit-uv': ({ inputs }) => ({
      run: line('pre-commit run', inputs.extra_args ?? '--all-files'),
    }),
    'astral-sh/ruff-action': ruff,
    'chartboost/ruff-action': ruff,
    'psf/black': ({ inputs }) => ({ run: line('uvx black', inputs.options ?? '--check --diff', inputs.src ?? '.') }),
    'codespell-project/actions-codespell': ({ inputs }) => ({
      run: line(
        'uvx codespell',
        inputs.skip && `--skip ${quote(inputs.skip)}`,
        inputs.ignore_words_list && `-L ${quote(inputs.ignore_words_list)}`,
        inputs.ignore_words_file && `-I ${quote(inputs.ignore_words_file)}`,
        inputs.path,
      ),
    }),
    'hynek/build-and-inspect-python-package': ({ inputs }) => ({
      run: line('uv build', inputs.path && quote(inputs.path)),
    }),
  },
  launcher: new RegExp(
    `^(?:(?:python[\\d.]*|coverage run)(?: -\\S+)*? -I?m|(?:uv run|uvx|uv tool run|pipx run)(?: (?:${UV_OPTION}))*|(?:poetry|pdm|pipenv|hatch|pixi) run) `,
  ),
  roles: [
    [
      /^twine upload|^(?:uv|poetry|hatch|flit|pdm|maturin) (?:publish|upload)|^mkdocs gh-deploy|^mike deploy/,
      'publish',
    ],
    [
      /^(?:uv )?pip3? (?:list|freeze|show|cache|debug)|^(?:pre-commit|prek) install|^poetry (?:env info|show)|^uv (?:cache|tree|python list)/,
      'none',
    ],
    [/^(?:uv )?pip3? install .*(?:\.whl|dist\/)/, 'build'],
    [/^(?:uv )?pip3? install (?!.*(?:-e|--editable)[ =]?\.)(?:.* )?\.(?:\[\S*\])?(?: |$)/, 'install-source'],
    [/^(?:uv|poetry|pdm) lock .*--(?:check|locked)|^poetry check|^twine check|^pip3? check/, 'lint'],
    [/^(?:uv|poetry|pdm) (?:add|remove|lock|update)\b/, 'alter'],
    [/^uv sync/, 'dependencies'],
    [
      /^(?:uv )?pip3? (?:un)?install|^(?:pipx|poetry|pdm|pipenv) (?:install|sync|inject|config|self|env use)|^uv (?:venv|tool install|python install)|^(?:venv|virtualenv|ensurepip)\b|^hatch env create|^(?:tox|nox)\b.* --(?:notest|install-only)/,
      'install',
    ],
    [/^asv (?!check)|^(?:tox|nox)\b.* -[es] ?(?:perf|bench|fuzz)\w*(?: |$)/, 'benchmark'],
    [/^coverage (?:combine|report|xml|html|json|lcov|erase)|^diff-cover/, 'report'],
    [/^(?:black|isort|ruff format)(?= |$)(?!.* (?:--check|--diff|-c\b))|^ruff .*--fix(?!.*--exit-non-zero)/, 'rewrite'],
    [
      /^(?:ruff|flake8|black|isort|mypy|pyright|basedpyright|ty|pylint|codespell|bandit|sphinx-build|pre-commit|prek)(?: |$)|^mkdocs build|^hatch fmt/,
      'lint',
    ],
    [
      /^(?:tox|nox)\b.* (?:-e ?|-f |-s |--session )\S*(?:lint|mypy|typ(?:e|ing)|pyright|style|format|flake8|ruff|docs|pre-commit|check)/,
      'lint',
    ],
    // An environment with any other name than a suite's or an interpreter's may do anything.
    [
      /^(?:tox|nox)\b.* (?:-e ?|-f |-s |--session )(?!-|\S*(?:py(?![a-z])|pypy|\d|test|unit|cov|integration|\$|true|false))\S/,
      'lint',
    ],
    [/^(?:pytest|py\.test|unittest|tox|nox|hatch test|coverage run)(?: |$)|manage\.py test/, 'test'],
    [/^(?:uv|poetry|hatch|flit|pdm|maturin) (?:build|develop)|^build(?: |$)/, 'build'],
  ],
  programs: {
    ...Object.fromEntries(['uv', 'poetry', 'hatch', 'pipx', 'pdm', 'pre-commit', 'python'].map((name) => [name, name])),
    uvx: 'uv',
    pip: 'python',
    python3: 'python',
  },
  images: { python: 'python' },
  // With these options, the tests would see the copy of the source that setup installed, or that another job built.
  adapt: (command) =>
    command.replace(
      /(?<=\b[tn]ox\b.*) --(?:skip-pkg-install\b|no-install\b|installpkg[ =](?:\$\(.*?\)|`.*?`|\S)+)/g,
      '',
    ),
  explicit,
  additive: (command) => (command.includes('uv sync') ? command.replace('uv sync', 'uv sync --inexact') : undefined),
};

/** A bare `tox` runs the environments of every version, unless a variable or a plugin for GitHub chooses some. */
function explicit(script: string, variables: Readonly<Record<string, string>>, earlier: string): string {
  const bare = /^(?:python3? -m )?tox(?: run)?(?: -v+| --skip-[\w=-]+)*$/gm;
  const chosen = variables.TOXENV ?? variables.TOX_ENV ?? '';
  if (/^[\w.,-]+$/.test(chosen)) return script.replace(bare, `$& -e ${chosen}`);
  return `${earlier}\n${script}`.includes('tox-gh') ? script.replace(bare, 'GITHUB_ACTIONS=true $&') : script;
}

async function setupPython(call: ActionCall): Promise<ActionEffect> {
  const fromManifest = (text: string): string | undefined => /^(?:requires-)?python *= *["']([^"']+)/m.exec(text)?.[1];
  const version =
    (await versionOf(call, 'python', fromManifest)) ?? firstLine(await call.project.read('.python-version'));
  return { tools: [{ name: 'python', version }] };
}

function setupUv({ inputs }: ActionCall): ActionEffect {
  const version = inputs['python-version'];
  const isActivated = inputs['activate-environment'] === 'true';
  return {
    tools: [...(version ? [{ name: 'python', version }] : []), { name: 'uv', version: inputs.version }],
    ...(isActivated && { run: 'uv venv --allow-existing', paths: ['$GITHUB_WORKSPACE/.venv/bin'] }),
  };
}

function ruff({ inputs }: ActionCall): ActionEffect {
  const version = /^\d[\d.]*$/.test(inputs.version ?? '') ? `@${inputs.version}` : '';
  return { run: line(`uvx ruff${version}`, inputs.args ?? 'check', inputs.src) };
}
